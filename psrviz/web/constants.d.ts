// constants.js is written by assets.py, so that Python and the browser share these values.

/** The theme's light colours, by name. */
export const COLOURS: Record<string, string>;
/** The dark colour that replaces each light one. */
export const DARK: Record<string, string>;
/** The meaning of each term that captions explain. */
export const GLOSSARY: Record<string, string>;
/** The keys of a URL that say where the player is. */
export const PLACE: string[];
/** The keys of a URL that stay from page to page. */
export const STICKY: string[];
