// The shapes of the data files, which the Python modules beside this folder write.

type Child = Node | string | null | undefined | false | Child[];
type Query = Record<string, string | number | null | undefined>;
type View = (query: URLSearchParams, overview: Overview) => Promise<Child>;
type Counts = Record<string, number>;

interface RunLabel { key: string; commit: string; date: string; subject: string }
interface ListedRun extends RunLabel { file: string; place: string }

interface Series {
  id: string; suite: string; benchmark: string; metric: string; testbed: string; unit: string;
  params: [string, string][];
  better: 'lower' | 'higher' | null;
  gate: boolean;
  last: { run: number; value: number } | null;
  spark: string;
  stopped: boolean;
}

interface Step { series: number; old: number; new: number; change: number | null; verdict: string }

interface TrunkEvent {
  before: RunLabel; after: RunLabel; run: number; provisional: boolean; paired: boolean;
  alsoChanged: string[]; counts: Counts; steps: Step[];
}

interface Overview {
  repository: string;
  latest: { run: RunLabel; headline: string; problems: string[]; isBad: boolean };
  trunkRuns: number; eventCount: number; events: TrunkEvent[]; series: Series[];
}

interface TrendData {
  runs: string; scale: number; values: string; deviations: string;
  steps: [run: number, change: number | null, verdict: string, provisional: boolean][];
  environments: [run: number, before: string, after: string][];
  disturbed: [run: number, value: number, reason: string][];
}

interface ShardData {
  series: string; values: string; deviations: string;
  disturbed: Record<string, string>; environment: string;
}

interface EnvironmentData {
  facts: Record<string, string>;
  lists: Record<string, Record<string, string>>;
}

interface ProposedRun {
  run: RunLabel; base: RunLabel | null; counts: Counts; problems: string[];
  means: [metric: string, change: number][];
}

interface ProposedChanges extends ProposedRun {
  changes: [series: number, value: number | null, change: number | null, verdict: string | null][];
}

interface ListedPullRequest { number: number; runs: number; latest: ProposedRun }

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
  zoom?: Zoom;
}

interface Mark { x: number; kind: 'step' | 'environment' | 'disturbed'; tone: string; y?: number }

interface Zoom { range: [number, number] | null; set(range: [number, number] | null): void }

interface Window { ghbenchData(name: string, content: unknown): void }
