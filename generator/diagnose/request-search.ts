import type { InputFragment, Remedy, RequestBody } from '../../runtime/contract/remedies.ts';
import {
  type Candidate,
  type FieldGroup,
  findNamedCandidates,
  generateCombinations,
  groupFields,
  isCompatible,
  listCandidates,
  sortByPreference,
} from './candidates.ts';
import { applyRemedies } from './remedies.ts';

/** Why the endpoint failed a request. The message is the server's, and is used only to order the candidates. */
export interface RequestFailure {
  readonly message: string;
}

export interface SearchProblem<Failure extends RequestFailure> {
  /** A recorded request of the agent, and how it failed. */
  readonly request: RequestBody;
  readonly failure: Failure;
  /** The smallest valid request of the same API, for the same model. */
  readonly minimalRequest: RequestBody;
  /** In the order of their table. */
  readonly remedies: readonly Remedy[];
  /** The inputs of the catalog's profiles. */
  readonly knownInputs: readonly InputFragment[];
  /** Sends a request and returns its failure, or undefined. It may throw to end the search, as when a budget is spent. */
  sendRequest(request: RequestBody): Promise<Failure | undefined>;
}

export type SearchResult<Failure> =
  | { readonly remedies: readonly Remedy[] }
  | {
      readonly remedies?: undefined;
      readonly smallestRequest: RequestBody;
      readonly failure: Failure;
      readonly triedRemedies: readonly Remedy[];
    };

/** A request made of the minimal one and the recorded values of `groups`, after the `chosen` remedies. */
interface Probe {
  readonly groups: readonly FieldGroup[];
  readonly chosen: readonly Candidate[];
}

/** An error may name the wrong field, so following it is limited to this many requests. */
const MAX_GUIDED_REQUESTS = 6;
/** Above this number of candidates, trying all at once and bisecting takes fewer requests than trying each. */
const MAX_CANDIDATES_TRIED_SINGLY = 4;

/**
 * Finds remedies with which the endpoint accepts `problem.request`, and of which none can be removed. It first tries
 * the remedies that the error names. Otherwise it starts from the minimal request and adds the recorded fields by
 * bisection, which separates simultaneous faults without relying on the error. No request is sent twice.
 */
export function searchRemedies<Failure extends RequestFailure>(
  problem: SearchProblem<Failure>,
): Promise<SearchResult<Failure>> {
  return new RequestSearch(problem).run();
}

class RequestSearch<Failure extends RequestFailure> {
  readonly #problem: SearchProblem<Failure>;
  readonly #candidates: readonly Candidate[];
  readonly #groups: readonly FieldGroup[];
  readonly #failuresByRequest: Map<string, Failure | undefined> = new Map();
  readonly #tried: Set<Candidate> = new Set();
  /** The groups that no quick attempt fixed. They are added first, and searched exhaustively. */
  readonly #prioritized: Set<FieldGroup> = new Set();

  constructor(problem: SearchProblem<Failure>) {
    this.#problem = problem;
    this.#candidates = listCandidates(problem.request, problem.remedies, problem.knownInputs);
    this.#groups = groupFields(problem.request, problem.minimalRequest, this.#candidates);
    this.#failuresByRequest.set(JSON.stringify(this.#buildRequest(this.#createFullProbe([]))), problem.failure);
  }

  async run(): Promise<SearchResult<Failure>> {
    const guided = await this.#followErrors();
    if (guided) return this.#finish(guided);

    const base = await this.#findAcceptedBase();
    if (!base) return this.#giveUp({ groups: [], chosen: [] });
    let accepted = base;
    while (await this.#send(this.#createFullProbe(accepted.chosen))) {
      const failing = await this.#findFirstFailingGroup(accepted);
      const group = failing.groups.at(-1) as FieldGroup;
      const fixed = await this.#fixLastGroup(failing);
      if (!fixed && this.#prioritized.has(group)) return this.#giveUp(failing);
      // The fault may involve an earlier group too. Starting again with this one first makes the other one fail.
      if (!fixed) this.#prioritized.add(group);
      accepted = fixed ?? base;
    }
    return this.#finish(accepted.chosen);
  }

  /** Adds a remedy that the current error names, and keeps it if the error changes. */
  async #followErrors(): Promise<readonly Candidate[] | undefined> {
    let chosen: readonly Candidate[] = [];
    let { message } = this.#problem.failure;
    for (let requestCount = 0; requestCount < MAX_GUIDED_REQUESTS; requestCount++) {
      const next = sortByPreference(findNamedCandidates(this.#candidates, message)).find(
        (candidate) => !this.#tried.has(candidate) && isCompatible(candidate, chosen),
      );
      if (!next) break;
      const extended = [...chosen, next];
      const failure = await this.#send(this.#createFullProbe(extended));
      if (!failure) return extended;
      if (findNamedCandidates([next], failure.message).length === 0) [chosen, message] = [extended, failure.message];
    }
    return undefined;
  }

  /** Returns the minimal request or, where the server requires a field that it lacks, the least that must be added. */
  async #findAcceptedBase(): Promise<Probe | undefined> {
    const minimal = { groups: [], chosen: [] };
    if (!(await this.#send(minimal))) return minimal;
    // A remedy that only removes a field leaves the minimal request as it is.
    const { minimalRequest } = this.#problem;
    const additive = listCandidates(
      minimalRequest,
      this.#candidates.map(({ remedy }) => remedy),
      [],
    ).map(({ remedy }) => remedy);
    const candidates = sortByPreference(this.#candidates.filter(({ remedy }) => additive.includes(remedy)));
    const createProbe = (chosen: readonly Candidate[]): Probe => ({
      groups: this.#groups.filter((group) => chosen.some((candidate) => group.candidates.includes(candidate))),
      chosen,
    });
    return (
      (await this.#findAccepted(candidates.map((candidate) => createProbe([candidate])))) ??
      (await this.#findAccepted(this.#groups.map((group) => ({ groups: [group], chosen: [] })))) ??
      (await this.#findAccepted(
        this.#groups.values().flatMap((group) => this.#generateFixes({ groups: [group], chosen: [] })),
      )) ??
      (await this.#findAccepted(generateCombinations(candidates, 2).map(createProbe)))
    );
  }

  /** Returns `accepted` extended by the other groups up to the first with which it fails. With all of them it must fail. */
  async #findFirstFailingGroup({ groups, chosen }: Probe): Promise<Probe> {
    // The conversation and the tools come last, so that most probes are small.
    const getSize = ({ fields }: FieldGroup): number =>
      JSON.stringify(fields.map((field) => this.#problem.request[field])).length;
    const isRecorded = ({ fields }: FieldGroup): boolean => fields.some((field) => field in this.#problem.request);
    const bySize = this.#groups.filter(isRecorded).sort((a, b) => getSize(a) - getSize(b));
    const remaining = [...new Set([...this.#prioritized, ...bySize])].filter((group) => !groups.includes(group));
    const extend = (count: number): Probe => ({ groups: [...groups, ...remaining.slice(0, count)], chosen });
    return extend(await bisect(remaining.length, async (count) => (await this.#send(extend(count))) !== undefined));
  }

  /** Finds remedies with which `failing` is accepted. It is accepted without its last group. */
  async #fixLastGroup(failing: Probe): Promise<Probe | undefined> {
    const group = failing.groups.at(-1) as FieldGroup;
    const candidates = sortByPreference(group.candidates);
    if (candidates.length > MAX_CANDIDATES_TRIED_SINGLY) {
      const all: Candidate[] = [];
      for (const candidate of candidates) if (isCompatible(candidate, all)) all.push(candidate);
      const isAccepted = async (added: readonly Candidate[]): Promise<boolean> =>
        !(await this.#send({ ...failing, chosen: [...failing.chosen, ...added] }));
      if (await isAccepted(all))
        return { ...failing, chosen: [...failing.chosen, ...(await findRequired(all, isAccepted))] };
    }
    if (!this.#prioritized.has(group)) return this.#findAccepted(this.#generateFixes(failing).take(candidates.length));
    return (
      (await this.#findAccepted(this.#generateFixes(failing))) ??
      this.#findAccepted(this.#generateIndirectFixes(failing))
    );
  }

  /** Yields `probe` with each combination of its last group's remedies, smallest first. */
  *#generateFixes({ groups, chosen }: Probe): Generator<Probe> {
    const candidates = sortByPreference(groups.at(-1)?.candidates ?? []);
    for (let size = 1; size <= candidates.length; size++) {
      for (const added of generateCombinations(candidates, size)) yield { groups, chosen: [...chosen, ...added] };
    }
  }

  /** Yields `probe` with one remedy of another group in place of that group's, for a fault of two fields together. */
  *#generateIndirectFixes({ groups, chosen }: Probe): Generator<Probe> {
    for (const candidate of sortByPreference(this.#candidates)) {
      const group = this.#groups.find(({ candidates }) => candidates.includes(candidate)) as FieldGroup;
      const kept = chosen.filter((other) => isCompatible(candidate, [other]));
      yield { groups: [...new Set([group, ...groups])], chosen: [...kept, candidate] };
    }
  }

  /** Removes remedies until each of the rest is necessary. */
  async #finish(sufficient: readonly Candidate[]): Promise<SearchResult<Failure>> {
    for (const candidate of sortByPreference(sufficient).reverse()) {
      const others = sufficient.filter((other) => other !== candidate);
      if (!(await this.#send(this.#createFullProbe(others)))) return this.#finish(others);
    }
    return { remedies: this.#listRemedies(sufficient) };
  }

  /** Reports the fewest groups with which `failing` still fails. */
  async #giveUp(failing: Probe): Promise<SearchResult<Failure>> {
    const reduce = (others: readonly FieldGroup[]): Probe => ({
      ...failing,
      groups: [...others, ...failing.groups.slice(-1)],
    });
    const isFailing = async (others: readonly FieldGroup[]): Promise<boolean> =>
      (await this.#send(reduce(others))) !== undefined;
    const smallest = reduce(await findRequired(failing.groups.slice(0, -1), isFailing));
    return {
      smallestRequest: this.#buildRequest(smallest),
      failure: (await this.#send(smallest)) ?? this.#problem.failure,
      triedRemedies: this.#listRemedies([...this.#tried]),
    };
  }

  async #findAccepted(probes: Iterable<Probe>): Promise<Probe | undefined> {
    for (const probe of probes) if (!(await this.#send(probe))) return probe;
    return undefined;
  }

  async #send(probe: Probe): Promise<Failure | undefined> {
    for (const candidate of probe.chosen) this.#tried.add(candidate);
    const request = this.#buildRequest(probe);
    const key = JSON.stringify(request);
    if (!this.#failuresByRequest.has(key)) this.#failuresByRequest.set(key, await this.#problem.sendRequest(request));
    return this.#failuresByRequest.get(key);
  }

  #buildRequest({ groups, chosen }: Probe): RequestBody {
    const { request, minimalRequest } = this.#problem;
    const remedied = applyRemedies(request, this.#listRemedies(chosen));
    const excludedFields = new Set(
      this.#groups.filter((group) => !groups.includes(group)).flatMap(({ fields }) => fields),
    );
    const entries = [...new Set([...Object.keys(request), ...Object.keys(remedied)])].map(
      (field) => [field, (excludedFields.has(field) ? minimalRequest : remedied)[field]] as const,
    );
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  #createFullProbe(chosen: readonly Candidate[]): Probe {
    return { groups: this.#groups, chosen };
  }

  /** Returns the remedies of `chosen` in the order of their table. */
  #listRemedies(chosen: readonly Candidate[]): Remedy[] {
    return this.#candidates.filter((candidate) => chosen.includes(candidate)).map(({ remedy }) => remedy);
  }
}

/** Returns the lowest count from 1 to `maximum` for which `isEnough` holds. It must hold for `maximum`, and not for 0. */
export async function bisect(maximum: number, isEnough: (count: number) => Promise<boolean>): Promise<number> {
  let [low, high] = [0, maximum];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (await isEnough(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** Returns a small subset of `items` that satisfies `isEnough`, preferring earlier items. All of them must satisfy it. */
async function findRequired<Item>(
  items: readonly Item[],
  isEnough: (subset: readonly Item[]) => Promise<boolean>,
): Promise<Item[]> {
  const required: Item[] = [];
  let remaining = items;
  while (remaining.length > 0 && !(await isEnough(required))) {
    const count = await bisect(remaining.length, (length) => isEnough([...required, ...remaining.slice(0, length)]));
    required.push(remaining[count - 1] as Item);
    remaining = remaining.slice(0, count - 1);
  }
  return required;
}
