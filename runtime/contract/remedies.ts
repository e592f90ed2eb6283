import type { ContractReference } from './contracts.ts';

/** A JSON request body, in the wire format of the route's API. */
export type RequestBody = Readonly<Record<string, unknown>>;

/** Part of a contract's input. Fragments are merged: mappings key by key, and lists as sets. */
export type InputFragment = Readonly<Record<string, unknown>>;

/**
 * What a remedy costs the user. Where several remedies cure a failure, the lowest loss is chosen.
 *
 * - 0: nothing, as when a field is renamed or an unused one is omitted
 * - 1: the same result by other means, as when messages are reshaped or a reasoning level is mapped to its neighbour
 * - 2: something minor, such as usage figures, caching or schema constraints
 * - 3: a capability, such as reasoning or streaming
 */
export type RemedyLoss = 0 | 1 | 2 | 3;

/** One setting that may cure a failure, and its effect. It never disables tools. */
export interface Remedy {
  /** Two remedies that give one key different values are alternatives, and are never combined. */
  readonly input: InputFragment;
  readonly loss: RemedyLoss;
  /**
   * Returns what the agent sends in place of `request` once `input` is applied. It must not modify `request`. Omit it
   * for a setting that changes only how a response is read, which can be tried only by running the agent.
   */
  transformRequest?(request: RequestBody): RequestBody;
}

/** The failing request for which remedies are listed. */
export interface RemedyContext {
  /** The route's API, as an identity spells it. */
  readonly api: string;
  /** The route's provider key. An agent may not support every remedy under the key of a built-in provider. */
  readonly providerKey?: string;
  readonly request: RequestBody;
  /** The contract input under which the agent sent `request`. */
  readonly input: InputFragment;
  /** The user's settings for the model, in the package's own form. */
  readonly modelSettings: Readonly<Record<string, unknown>>;
}

/** Every setting of one contract that changes a request or how a response is read. A remedy module's default export. */
export interface RemedyTable {
  readonly contract: ContractReference;
  /** Returns the remedies for `context`, in the order in which the agent applies their effects. */
  listRemedies(context: RemedyContext): readonly Remedy[];
  /** Returns the remedy that limits a reply to `tokenCount` tokens. */
  limitOutput?(tokenCount: number, context: RemedyContext): Remedy;
  /** Returns the remedy that tells the agent that the context window is `tokenCount` tokens. */
  limitContext?(tokenCount: number, context: RemedyContext): Remedy;
}
