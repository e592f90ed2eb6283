/** A tool call as a model sends it, in the runtime's own tool and argument names. */
export interface DriverToolCall {
  readonly name: string;
  readonly arguments: Readonly<Record<string, unknown>>;
}

/** One throwaway home and workspace, shared by the turns of a conversation. All paths are absolute. */
export interface DriverSession {
  readonly home: string;
  readonly workspace: string;
  /** The real path of the agent's executable. */
  readonly executable: string;
  /** The agent's version, which is one that the manifest pins. */
  readonly runtimeVersion: string;
  /** The read-only folder of each of the package's built artifacts, by name, with or without a profile. */
  readonly artifacts: Readonly<Record<string, string>>;
  /** A UUID, for runtimes that name their conversations. */
  readonly id: string;
  readonly providerKey: string;
  readonly modelId: string;
  /** When true, the runtime's own policy must forbid `tools.forbidden` and still allow the other tools. */
  readonly restricted: boolean;
}

export interface DriverTurn extends DriverSession {
  readonly prompt: string;
  /** True when the turn continues the conversation of the session's previous turn. */
  readonly resume: boolean;
}

export interface DriverCommand {
  /** The absolute path of what to run in the workspace, with stdin closed. The default is the agent's executable. */
  readonly program?: string;
  readonly args: readonly string[];
  /** Added to HOME, PATH, TMPDIR and the key's variable. Turn update checks and telemetry off here. */
  readonly env: Readonly<Record<string, string>>;
}

/** `offered` names the tools in the request being answered, for runtimes that reach some tools through another. */
export interface DriverTools {
  shell(command: string, offered: readonly string[]): DriverToolCall;
  /** A call that creates the file at `path`, unless the session is restricted. */
  forbidden?(path: string, offered: readonly string[]): DriverToolCall;
  /** A call that gives `task` to a subagent and brings its answer back within the turn. */
  delegate?(task: string, offered: readonly string[]): DriverToolCall;
}

/** How to run one agent runtime without a person. It is the default export of a driver, and does no I/O. */
export interface QualificationDriver {
  /** Arguments that make the executable print its version. */
  readonly versionArgs: readonly string[];
  readonly tools: DriverTools;
  /** Why a scenario cannot run on this runtime. The receipt records the reason in place of a result. */
  readonly notApplicable?: Readonly<Partial<Record<'subagent' | 'denied-tool' | 'continuation' | 'retry', string>>>;
  /** How `modelfit matrix` configures a model on a server. */
  readonly matrix?: {
    /** The provider key under which users usually add such a server. Default: `inference`. */
    readonly providerKey?: string;
    /** The model settings that turn reasoning on, if the capability `reasoning` alone does not. */
    readonly reasoningSettings?: Readonly<Record<string, unknown>>;
  };
  /** The user's own settings, by path under the home folder. They are written before the route and the profile. */
  files(session: DriverSession): Readonly<Record<string, string>>;
  /** A command that must succeed once in each session, before its first turn. */
  prepare?(session: DriverSession): DriverCommand;
  /** One headless turn that prints the final answer on stdout and exits. */
  turn(turn: DriverTurn): DriverCommand;
}
