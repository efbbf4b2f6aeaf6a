// The data that the Go side puts in the page. Sizes are bits, and times seconds.

type Direction = "down" | "up";
type Grouping = "row" | "class" | "struct";

/** A line of the cost table, or a tile of the treemap. */
interface CostNode {
  name: string;
  /** The class of a row, with which its name starts. */
  owner?: string;
  /** The flattened struct that a row is a member of. */
  property?: string;
  kind: string;
  colour: string;
  note?: string;
  inferred?: boolean;
  bits: number;
  joinBits: number;
  count?: number;
  valueBits?: number;
  p99Bits?: number;
  maxBits?: number;
  instances?: number;
  children?: CostNode[];
  /** Bits at each point of time. Only the largest rows have them. */
  series?: number[];
}

/** An option that go-echarts built, which the scripts complete. */
type ChartOption = Record<string, any>;

interface Lane {
  rows: CostNode[];
  unattributed: CostNode[];
  overhead: CostNode;
  rest: number[];
  classes: CostNode[];
  properties: CostNode[];
  structs: CostNode[];
  timeline: ChartOption;
  /** In kB/s; 0 where none applies. */
  limit: number;
  crowded: boolean;
  ceiling: number;
  peak: number;
}

interface TimeAxis {
  start: number;
  step: number;
  end: number;
}

interface ConnectionData extends TimeAxis {
  down: number[];
  up: number[];
  rows: { name: string; owner: string; colour: string; direction: Direction; rate: number; share: number }[];
}

interface Part {
  name: string;
  colour: string;
  bits: number;
  parts?: Part[];
}

interface PageData {
  replay: boolean;
  rate: string;
  inferredNote: string;
  clients: number;
  clientSeconds: number;
  joinSeconds: number;
  time: TimeAxis & { clientSeconds: number[] };
  lanes: Record<string, Lane>;
  charts: Record<"ranking" | "treemap" | "depth" | "connection", ChartOption>;
  connections: ConnectionData[];
  packets: { parts: Part[]; joined?: Part[] }[];
}

/** One direction over one range of time. */
interface Costs {
  /** Largest first, as is the rest. */
  rows: CostNode[];
  unattributed: CostNode[];
  /** Overhead and, in a range, the rows that have no series. */
  remainder: CostNode[];
  bits: number;
  /** Time connected, summed over clients. */
  seconds: number;
}

interface Column {
  title: string;
  help: string;
  value: (node: CostNode, costs: Costs) => number | undefined;
  format: (value: number) => string;
  /** It is known for a range of time too. */
  ranged?: boolean;
  only?: "replay" | "capture";
}

interface Size {
  width: number;
  height: number;
}
