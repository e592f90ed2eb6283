import type {
  AgentProfileInputV1,
  AgentRuntimeOperationRequestV1,
  InferenceIdentityV1,
  ModelSettings,
  RouteSummary,
} from './generated/types.ts';

/** A request to a package helper. `operation` determines the type of `input`, and whether there is an identity. */
export type HelperRequest =
  | RouteRequest
  | OptimizeRequest
  | AgentProfileRequest
  | IdentifyRequest
  | LocateRequest
  | CredentialsRequest
  | MigrateRequest
  | ImportLegacyRequest;

interface BaseRequest<Operation extends string, Input>
  extends Pick<AgentRuntimeOperationRequestV1, 'protocol' | 'documents' | 'environment' | 'artifacts'> {
  readonly operation: Operation;
  readonly input: Input;
}

interface PlanRequest<Operation extends string, Input> extends BaseRequest<Operation, Input> {
  readonly identity: InferenceIdentityV1;
  /** Every route of the deployment, in order. */
  readonly routes?: readonly RouteSummary[];
}

type EmptyInput = Readonly<Record<string, never>>;

export interface RouteInput {
  /** The name of the variable in which the agent finds its key. */
  readonly apiKeyEnv?: string;
  /** The roles to give the route. Default: `default`. An empty list only declares the model, and selects nothing. */
  readonly roles?: readonly string[];
  /** Whether a contract helper will edit this model's entry. */
  readonly hasProfile?: boolean;
  /** Settings to write for the model, in the form that `identify` returns. */
  readonly modelSettings?: ModelSettings;
  /** The default route of the plan that the files hold now. */
  readonly applied?: { readonly providerKey: string; readonly modelId: string; readonly baseUrl: string };
}

/** Asks for the edits that point the agent at the identity's model. */
export type RouteRequest = PlanRequest<'route', RouteInput>;

/** Asks for the edits that put a profile's `input` into effect. */
export interface OptimizeRequest<Input = Readonly<Record<string, unknown>>> extends PlanRequest<'optimize', Input> {
  readonly contract: NonNullable<AgentRuntimeOperationRequestV1['contract']>;
}

/** Asks for the edits that put the selected Agent Profiles into effect. */
export type AgentProfileRequest = PlanRequest<'agent-profile', AgentProfileInputV1>;

/** Asks for the route that the documents describe, as a `DeploymentFactsV1`. */
export type IdentifyRequest = BaseRequest<'identify', EmptyInput>;

/** Asks where the agent reads each file, as a `FileLocationsV1`. Both paths in `input` are absolute. */
export type LocateRequest = BaseRequest<'locate', { readonly home: string; readonly workingDirectory: string }>;

/** Asks where the agent sends each credential, as a `CredentialBindingsV1`. */
export type CredentialsRequest = BaseRequest<'credentials', EmptyInput>;

/** Asks for the edits that remove legacy keys, and for the `AgentProfileChoicesV1` that replaces them. */
export type MigrateRequest = BaseRequest<'migrate', EmptyInput>;

/** Asks for the contract input that is equivalent to the effects of legacy records. */
export type ImportLegacyRequest = BaseRequest<'import-legacy', Readonly<Record<string, unknown>>>;
