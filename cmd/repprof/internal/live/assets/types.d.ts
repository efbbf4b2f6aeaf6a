// What /events sends; moment.go has the meanings. Rates are bits a second.
type Direction = "down" | "up";

interface Row { name: string; inferred: boolean; estimated: boolean; rate: number; sends: number; meanBits: number }
interface Lane { rate: number; rows: Row[]; rest: number; restRows: number; unattributed: number; overhead: number }
interface Client { name: string; down: number; up: number; limit: number; depth: number }
interface Finding { id: string; severity: string; subject: string; message: string; advice: string }
interface Point { seconds: number; down: Lane; up: Lane; depth: number }

interface Moment {
  seconds: number;
  window: number;
  packets: number;
  dropped: number;
  stalled: number;
  ended: boolean;
  waiting: string;
  down: Lane;
  up: Lane;
  clients: Client[];
  deepest: { depth: number; limit: number; where: string };
  findings: Finding[];
  parents: Record<string, string> | null;
}

interface Update { run: string; source: string; moment: Moment; points: Point[] }

/** One series of a chart over time. Its colour is a name of the style sheet. */
interface Band { name: string; colour: string; value: (point: Point) => number }
