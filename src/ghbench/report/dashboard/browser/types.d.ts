// The shapes of the data files, which the Python modules beside this folder write.

type Child = Node | string | null | undefined | false | Child[];
type Query = Record<string, string | number | null | undefined>;
type View = (query: URLSearchParams, overview: Overview) => Promise<Child>;
type Counts = Record<string, number>;
type Span = [first: number, last: number];

interface RunLabel { key: string; commit: string; date: string; subject: string }
interface ListedRun extends RunLabel { file: string; place: string }

interface Series {
  id: string; suite: string; benchmark: string; metric: string; testbed: string; unit: string;
  params: [string, string][];
  better: 'lower' | 'higher' | null;
  gate: boolean;
  /** `old` is its date, where trunk has been measured at a later commit. */
  last: { run: number; value: number; old?: string } | null;
  spark: string;
  state: '' | 'stopped' | 'failed' | 'no value' | 'regressed';
}

type Block =
  | { kind: 'Heading' | 'Paragraph' | 'Code'; text: string }
  | { kind: 'Bullets'; items: string[] }
  | { kind: 'Table'; headings: string[]; rows: string[][]; numeric: string[] }
  | { kind: 'Folded'; summary: string; blocks: Block[] };

interface Check {
  run: RunLabel; where: string; headline: string; report: Block[]; is_judged: boolean; accept_label: string | null;
  state: 'failed' | 'warned' | 'passed' | 'complete';
}

interface Step {
  series: number; old: number; new: number; change: number | null; verdict: string;
  accepted?: string; culprit?: string; provisional?: boolean;
}

interface Culprit {
  series: number;
  candidates: string[]; change: number | null; subject: string; author: string; pull_request: number | null;
}

interface TrunkEvent {
  before: RunLabel; after: RunLabel; around: [string, string]; counts: Counts; steps: Step[];
  provisional?: boolean; paired?: boolean; alsoChanged?: string[]; culprits?: Culprit[];
  acceptances?: [reason: string, steps: number][]; bisect?: [series: string, command: string];
}

interface Overview {
  repository: string;
  own: Check[]; checks: Check[]; damaged: string[];
  trunkRuns: number; eventCount: number; events: TrunkEvent[]; series: Series[];
}

interface TrendHead {
  /** The last run in each of the series' own files. */
  ends: string;
  recentFrom: number; newest: Stretch; runNoise: number | null; launchNoise: number | null;
  steps: [run: number, change: number | null, verdict: string, remark: string, eventRun: number][];
}

interface Stretch {
  runs: string; scale: number; values: string; deviations: string;
  environments: [run: number, before: string, after: string][];
  disturbed: [run: number, value: number, reason: string][];
}

interface ShardData {
  series: string; values: string; deviations: string;
  disturbed: Record<string, string>; environment: string;
}

interface Reading {
  value: number; deviation: number; disturbed?: string; environment: string; run: RunLabel; isEarlier?: boolean;
}

interface EnvironmentData {
  facts: Record<string, string>;
  lists: Record<string, Record<string, string>>;
}

interface ProposedCommit { run: RunLabel; checks: Check[]; means: [metric: string, change: number][] }

interface ProposedChanges extends ProposedCommit {
  keys: string[]; base: RunLabel | null; branch: string; failed: [name: string, status: string][];
  changes: [series: number, value: number | null, change: number | null, verdict: string | null][];
}

interface ListedPullRequest { number: number; commits: number; latest: ProposedCommit }

interface Line { label: Child; values: (number | null)[]; deviations?: (number | null)[] }

interface ChartPlan {
  title: string;
  /** Null where the values are changes, as shares. */
  unit: string | null;
  xs: number[];
  lines: Line[];
  tick(x: number): string;
  /** What to say of the point under the cursor. */
  describe(x: number): Promise<Child>;
  open?(x: number): void;
  marks?: Mark[];
  /** What to say until the cursor is on a point. */
  summary?: Child;
  zoom?: Zoom;
}

interface Mark { x: number; kind: 'step' | 'environment' | 'disturbed'; tone: string; y?: number; line?: number }

interface Zoom {
  range: Span | null; loaded: Span;
  /** The range of all runs, where the view starts with fewer. */
  all: Span | null;
  /** Null is the range that the view starts with. Back undoes all but a pan. */
  set(range: Span | null, isPan?: boolean): void;
}

interface Window { ghbenchData(name: string, content: unknown): void }
