// All that passes between Python and the browser, and between the shell and the player.
// The Python that writes each type is named beside it.

declare namespace psr {
  /** Keys and values of a URL that choose the run. */
  type Query = Record<string, string>;

  /** Keys and values of a URL that say where the player is, such as `iteration` or `cell`. */
  type Place = Record<string, string | number>;

  /** With a null place, the player opens where the viewer last was. */
  interface Address {
    path: string;
    query: Query;
    place: Place | null;
  }

  /** Rich text and controls, as [tag, attributes, ...children] (text.py). Strings stay text. */
  type Tree = [string, Record<string, any>, ...Child[]];
  type Child = Tree | string;

  /** Plotly's data and layout, with what the player adds (scene.py). */
  interface Figure {
    data: any[];
    layout: any;
    cursor?: number;
    /** By default, every point of a cloud is drawn. */
    shown?: Shown;
    least_size?: [number, number];
    controls?: Tree;
  }

  /** The first `count` points of a cloud, as dots of this diameter. */
  interface Shown {
    count: number;
    size: number;
  }

  /** One variant of a panel or a caption for each stop of a slider (`varied` in scene.py). */
  interface Varied {
    slider: string;
    variants: any[];
    opening: number;
    heights?: number[];
    controls?: Tree;
  }

  /** A world's picture (figures/worlds/drawing.py, which documents the fields). */
  interface Drawing {
    title: string;
    box: number[];
    shapes: Tree[];
    places: number[][];
    number: number[];
    spacing: number;
    needs_action: boolean;
  }

  /** One moment in a world. States, actions and observations are indices. */
  interface World {
    widget: "world";
    drawing: Drawing;
    belief: ArrayLike<number> | null;
    /** The true state, if it is revealed. */
    truth?: number;
    action?: number;
    observation?: number;
    /** The last step in words. */
    words?: Tree;
  }

  /** A column of Z, with the weights of the core's columns that come closest to it. */
  interface Column {
    id: number;
    name: string;
    values: number[];
    weights: number[];
  }

  /** Columns to build from those of the core (pages/discovery/combination.py). */
  interface Combination {
    widget: "combination";
    rows: { names: string[]; codes: string[] };
    core: Column[];
    columns: Column[];
    opening: number;
    /** How many of the weights begin at their solution. The others begin at 0. */
    solved: number;
  }

  type Content = Figure | Tree | Varied | World | Combination;
  type Panels = Record<string, Content | null | undefined>;

  /** scene.py documents the fields of a frame and of a scene. */
  interface Frame {
    caption: string | Varied;
    panels: Panels;
    heading: string;
    place: Place;
    chapter: number;
    step?: string;
    at_work?: string;
    grid?: string;
    banner?: Tree | null;
    brief?: string;
  }

  interface Scene {
    subject: string;
    grid: string;
    areas: Record<string, string[]>;
    frames: Frame[];
    opening: number;
    footnote: string;
    speed: number;
    prompt: string;
    source?: string;
    live?: { builder: "tracking" | "exercise"; options: Query; data: any } | null;
    folded?: { home: string; grids: Record<string, string> } | null;
  }

  /** What a lesson's card, or a call of `show`, asks of the player (pages/lessons/cards.py). */
  interface Card {
    show: string[];
    highlight?: string[];
    steps?: number;
    slide?: string;
    place?: Place;
    /** The view that the card's words are about. */
    subject?: Query;
    /** Keys of the query that may change without making the words untrue. */
    free?: string[];
    /** The note to show once the view is no longer that subject. */
    changedNote?: Tree;
    guess?: Guess | null;
  }

  /** A card's question (teaching/lesson.py). */
  interface Guess {
    answer: string;
    why: string;
    choices: string[];
    /** The panels to show with the answer, if they are not the card's own. */
    show: string[];
  }

  /** All that the shell draws around the player (pages/menu.py). */
  interface Screen extends Address {
    title: string;
    /** Each entry's title and path, whether it is the one on show, and the name of its group. */
    menu: [string, string, boolean, string][];
    toolbar: Tree[];
    files?: Tree | null;
    downloads?: Tree | null;
    note?: Tree | null;
    card?: Card | null;
    problems: string[];
    /** A file that the server lacks, by its reference. */
    missing?: string;
    refused?: { reference: string; line: number | null } | null;
    /** The domain that the page opens on. It is empty if the page has no domain. */
    example: string;
    /** The default of each option of the view. */
    defaults?: Query;
    /** For `domain` and each option that names a file, the options that belong to its value. */
    subjects: Record<string, string[]>;
    /** Whether the view needs a file that a link cannot hold. */
    isPrivate?: boolean;
    undoable: string[];
    editor?: { name?: string; text?: string; refusal?: string } | null;
    /** Names the scene, which is fetched only when this changes. */
    token: string;
    state: "ready" | "working" | "stopped";
    progress?: string;
  }

  /** What a button, a control or a key asks for. Python writes most of them into a Tree. */
  interface Message {
    /** Options to change. An empty value restores the default. */
    set?: Record<string, string | number | null>;
    page?: string;
    place?: Place;
    /** Carry along no option but the domain. */
    fresh?: boolean;
    /** Open on the page's own example, unless the user has picked a domain. */
    example?: boolean;
    /** Go to this page as the user left it. */
    visit?: string;
    /** For the view's builder to turn into `set` and `place`; "undo" and "redo" are the shell's. */
    do?: string;
    action?: string | number;
    observation?: string;
    /** Stop the run on show, or start it again. */
    stop?: boolean;
    again?: boolean;
    /** A download's label. With `into`, [page, option], the file is kept and opened there. */
    download?: string;
    into?: [string, string];
    upload?: Upload;
    /** Each of these three holds the reference of one of the user's files. */
    save?: string;
    remove?: string;
    restore?: string;
    /** Go to the frame at this place. */
    goes?: Place;
    /** Take this many of the card's steps. The rest of the message is sent only if none is left. */
    walks?: number;
  }

  /** A function is called when it reaches the front of the queue, and returns the message. */
  type Sent = Message | null | (() => Message | null | Promise<Message | null>);

  interface Upload {
    option: string;
    file: File;
    /** Whether it is the editor's text, which a link can carry if it is small. */
    edited?: boolean;
    kept?: (reference: string) => void;
  }

  /** One opening of an address, as the server reads it (ui/visit.py). */
  interface Visit extends Address {
    /** Goes up with each visit, so that the server can drop an earlier one. */
    number: number;
    /** The query that was last on show on this page, to fall back on if this one is refused. */
    before: Query | null;
    stop?: boolean;
    /** Whether a first screen is already on show, so that the server may wait longer for the next. */
    isPolling?: boolean;
  }

  /** What only Python knows of a frame: a cell's explanation, or a window of a matrix (scene.py). */
  interface Question {
    frame: number;
    panel: string;
    cell?: string | null;
    zoom?: string | null;
  }

  interface Answer {
    panels?: Panels;
    send?: Message;
    problem?: string;
  }

  /** Where screens come from: the server, or views that were prepared ahead of time. */
  interface Backend {
    screen(visit: Visit): Promise<Screen>;
    /** A scene or an answer, as packing.py packs it. */
    scene(token: string): Promise<unknown>;
    ask(token: string, question: Question): Promise<unknown>;
    download(token: string, asked: Address & { message: Message }): Promise<[string, Blob]>;
    /** Send a file to the server, and give its reference. */
    send(file: { name: string; blob: Blob }, edited?: boolean): Promise<string>;
    homeOf?(path: string): Address | undefined;
    onConnection?: (isUp: boolean) => void;
  }

  /** Builds a live view from its scene of one frame. Each function may throw a Refusal. */
  interface Builder {
    scene(template: Scene, query: Query): Scene;
    note?(template: Scene, query: Query): Tree;
    respond?(template: Scene, query: Query, message: Message, from: Place): Message;
    answer?(template: Scene, query: Query, question: Question): Answer;
  }

  /** What the player needs from whatever holds it. */
  interface Host {
    send(message: Sent): void;
    ask(question: Question): Promise<Answer>;
    moved(place: Place): void;
  }

  /** The views of an export, a site or a call of `show` (site/bundle.py). */
  interface Bundle {
    pages: Record<string, { path: string; domain: string; defaults: Query }>;
    catalogue: { path: string; query: Query; place?: Place; screen: string; live: string[] }[];
    /** The address to open on. */
    opening: string;
    /** Gzipped JSON in base 64, by name. A site has a `folder` of scripts that hold them instead. */
    parts?: Record<string, string>;
    folder?: string;
    /** The name by which `psrviz app` opens each of a lecturer's models. */
    files?: Record<string, string>;
    /** Whether the run was made in Python, so that no toolbar could describe or change it. */
    hasToolbar: boolean;
  }

  /** The JavaScript modules by their paths, and the styles (assets.py). */
  interface Assets {
    modules: Record<string, string>;
    styles: string;
  }

  interface Size {
    width: number;
    height: number;
  }

  /** An axis of a drawn figure, in pixels from the figure's corner. On a log axis, values are powers of ten. */
  interface Axis {
    start: number;
    length: number;
    range: number[];
    pixelOf(value: number): number;
    valueAt(pixel: number): number;
  }

  /** The page's colours and type size. `key` changes whenever figures must be drawn again. */
  interface Look {
    scale: number;
    colour(light: string): string;
    key: string;
  }
}

interface Window {
  Plotly?: any;
  /** Where a site's scripts put their parts. */
  psrvizParts: Record<string, string>;
}
