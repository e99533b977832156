// What pages/tracking sends to the browser. Every step is an index, as in live/sequences.js.

/** A system or a PSR (`model_data` in models.py). */
interface Model {
  start: number[];
  /** By step: the vector whose product with a state is the probability of that step. */
  oneStep: number[][];
  /** By step. A large system comes without them, and with its `Track` instead. */
  operators: number[][][];
  /** Probabilities up to this are taken for 0. */
  floor: number;
  /** Whether it is a learned PSR, which keeps its state in range by force. */
  clipped: boolean;
  /** As in systems/rounding.py. Only a PSR that does not clip has one. */
  errorScale?: { inverse: number[][]; largest: number[] };
  /** The PSR with no rounding: M_ao is toWeights · operators[step] · outcomes. */
  exact?: { start: Fractions; toWeights: Fractions; operators: Fractions[]; outcomes: Fractions } | null;
}

/** A matrix over one denominator, with its whole numbers as text. */
interface Fractions {
  numerators: string[][];
  denominator: string;
}

/** Both models along one history, by time (`track_data` in models.py). */
interface Track {
  history: number[];
  test: number[];
  beliefs: number[][];
  /** NaN from the time that the PSR fails, or that rounding takes over. */
  predictions: number[][];
  /** p(Q|h) M_ao, for the step that follows each time. */
  numerators: number[][];
  /** The largest difference between the two models on the next step. */
  gaps: number[];
  /** The probability of the test, by the system and by the PSR. */
  asked: number[][];
  clipped: boolean[];
  roundedAt: number | null;
  failedAt: number | null;
  /** The time from which rounding would have taken over, had the PSR not been followed in fractions. */
  exactFrom: number | null;
}

/** `_live` in scene.py. */
interface TrackingData {
  grammar: import("../sequences.js").Grammar;
  system: Model;
  psr: Model;
  track: Track | null;
  /** What the PSR is compared with. It is empty if there is no true system. */
  truth: "belief" | "system" | "function" | "";
  maxSteps: number;
  /** The names of the panels with the system's state and with the PSR's. */
  stateName: string;
  vectorName: string;
  /** U(Q), which takes a belief to its prediction vector. A function has none. */
  outcomes: number[][] | null;
  /** The maps from a belief, and from a prediction vector, to the Geometry panel. */
  planes: number[][][];
  /** By time, for as long as it changes: the part of Geometry that can be reached by then. */
  growth: psr.Shown[];
  /** Reveals the true state in the World panel, or hides it. */
  truthControl: psr.Tree;
  /** Maps from a belief to the places of others with the same prediction vector. */
  twins: number[][][];
  /** The steps that have a bar under Next observation. */
  likelySteps: number[];
  /** Figures by action, by action again, and by step. */
  graphs: psr.Figure[];
  forecasts: Record<number, psr.Figure>;
  parameters: Record<number, psr.Figure>;
  /** The Difference panel with an axis for rounding errors, and with one for real differences. */
  differences: psr.Figure[];
}
