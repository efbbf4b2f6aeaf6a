// The data that the Go side puts in the page, and what the scripts make of it. Sizes are bits, and times seconds.

type Direction = "down" | "up";
type Grouping = "row" | "class" | "actor" | "export" | "struct";
type BothWays = Record<Direction, number[]>;

/** An option that go-echarts built, which the scripts complete. */
type ChartOption = Record<string, any>;

interface Named {
  name: string;
  /** The class of a row, with which its name starts. */
  owner?: string;
  kind?: string;
  /** 1 more than its place in PageData.guesses. */
  guess?: number;
}

/** A line of a table, or a tile of the treemap; costs.go has the meanings. */
interface CostNode extends Named {
  /** The flattened struct that a row is a member of. */
  property?: string;
  kind: string;
  colour: string;
  note?: string;
  words?: string;
  track?: number;
  same?: number;
  bits: number;
  /** Below 0 where it is not known. */
  joinBits: number;
  count?: number;
  valueBits?: number;
  p99Bits?: number;
  maxBits?: number;
  instances?: number;
  opens?: number;
  repeats?: number;
  repeatBits?: number;
  children?: CostNode[];
}

type Found = CostNode & { holdsMatch?: boolean };

interface PackedTracks { span: number; cut?: boolean; packed: string }

/** One part's figures in each step from the first on. */
interface Track { first: number; bits: number[]; count?: number[] }

interface Lane {
  rows: CostNode[];
  unattributed: CostNode[];
  overhead: CostNode;
  classes: CostNode[];
  properties: CostNode[];
  structs: CostNode[];
  actors: CostNode[];
  unowned: CostNode;
  exports: CostNode[];
  /** By client, and under "" for all. */
  tracks: Record<string, PackedTracks>;
  busiest?: number[];
  /** Bits a second; 0 where none applies. */
  limit: number;
  crowded: boolean;
}

interface ConnectionData {
  id: string;
  /** The flag that picks it; empty for a sum of several. */
  flag: string;
  start: number;
  end: number;
  limit: number;
  span: number;
  bits: BothWays;
  depth: BothWays;
  peak?: { figure: string; note: string; contents: (Named & { colour: string; figure: string; share: number })[] | null };
}

interface Mark { kind: string; seconds: number; client?: string; text: string; link?: string }

interface Part extends Named { colour: string; bits: number; parts?: Part[] }

interface PageData {
  replay: boolean;
  rate: string;
  command: { analyze: string; client?: string; until?: number };
  clients: number;
  clientSeconds: number;
  joinSeconds: number;
  lacksJoins?: boolean;
  warmup: number;
  time: { start: number; step: number; end: number; clientSeconds: number[] };
  lanes: Record<string, Lane>;
  guesses: { tag: string; text: string }[];
  marks: Mark[];
  depth: BothWays & { limit: number };
  charts: Record<"ranking" | "treemap" | "time", ChartOption>;
  connections: ConnectionData[];
  packets: { parts: Part[]; joined?: Part[] }[];
}

/** The selection. */
interface Chosen {
  /** Empty for all. */
  client: string;
  /** Null for the start, or the end. */
  from: number | null;
  to: number | null;
  direction: Direction;
  grouping: Grouping;
  /** "fit", "full", or empty for whichever suits the traffic. */
  scale: string;
  search: string;
  /** By table: its sort, and how many lines it shows. */
  sort: Map<string, string>;
  shown: Map<string, string>;
  /** The paths of the lines that were opened, and of those that a search opened and the reader shut. */
  open: string[];
  shut: string[];
  /** The names of the tiles that the reader has gone inside. */
  inside: string[];
}

/** The steps from first up to end, each of span points, and their times. */
interface Stretch { span: number; first: number; end: number; from: number; to: number }

/** One direction of one client or of all, over a stretch of time. Every list has the largest first. */
interface Costs {
  lane: Lane;
  client: string;
  stretch: Stretch;
  /** It is not the whole profile, so its nodes have bits and counts alone. */
  narrowed: boolean;
  tracks: Map<number, Track>;
  /** Some parts have no track. */
  cut: boolean;
  rows: CostNode[];
  unattributed: CostNode[];
  /** Overhead, and the rows that have no track. */
  remainder: CostNode[];
  actors: CostNode[];
  unowned: CostNode;
  exports: CostNode[];
  structs: CostNode[];
  /** Made when first needed. */
  classes?: CostNode[];
  bits: number;
  /** Time connected, summed over clients. */
  seconds: number;
}

interface Column {
  title: string;
  help: string;
  value: (node: CostNode, costs: Costs) => number | undefined;
  format: (value: number) => string;
  /** It is known for one client, and for a range of time. */
  narrows?: boolean;
}

/** A table as it is being drawn, with the keys of its columns. */
interface Tree { id: "cost" | "actor" | "export"; keys: string[]; costs: Costs }

/** One series of a chart over time, in one of the styles of charts.go, with a value for every span points. */
interface Band { name: string; colour: string; style: string; span: number; values: number[] }

interface Plot {
  title: string;
  /** What 1 on the axis is worth in the bands' values. */
  unit: number;
  format: (value: number) => string;
  span: number;
  bands: Band[];
  /** A line to draw, the value at which the scale ends, and a note on what lies above it. */
  limit?: number;
  ceiling?: number;
  above?: string;
}

interface Box { x: number; y: number; width: number; height: number }

/** A tile with nothing drawn inside it, and the tile that a click on it goes inside. */
interface Leaf { node: CostNode; holder: CostNode; box?: Box }

/** A part of the page, and what it was last drawn for. */
interface View { needs: (keyof Chosen)[]; table?: string; draw: (costs: Costs) => void; drawn?: string }
