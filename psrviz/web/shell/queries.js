// Comparing and trimming queries.

/**
 * @param {psr.Query} query
 * @param {string[]} keys
 */
export const without = (query, keys) =>
  Object.fromEntries(Object.entries(query).filter(([key]) => !keys.includes(key)));

/**
 * @param {psr.Query} query
 * @param {string[]} keys
 */
export const only = (query, keys) => Object.fromEntries(Object.entries(query).filter(([key]) => keys.includes(key)));

/**
 * Whether two queries are equal, apart from their order and the keys that are ignored.
 * @param {psr.Query} one
 * @param {psr.Query} other
 * @param {string[]} ignored
 */
export const agree = (one, other, ignored = []) =>
  Object.keys({ ...one, ...other }).every((key) => ignored.includes(key) || one[key] === other[key]);

/**
 * Whether two addresses name the same run, wherever the player is in it.
 * @param {psr.Address} one
 * @param {psr.Address | undefined} other
 */
export const isSameRun = (one, other) => one.path === other?.path && agree(one.query, other.query);

/**
 * The query as Python would write it, with no option that has its default.
 * @param {psr.Query} query
 * @param {psr.Query} defaults
 */
export const withoutDefaults = (query, defaults) =>
  Object.fromEntries(Object.entries(query).filter(([key, value]) => value.trim() !== defaults[key]));
