// The numbers that numpy.random.default_rng gives, so that a seed names the same walk here as in Python.
// That is PCG64 (O'Neill, 2014), seeded through NumPy's SeedSequence, whose constants these are.

const MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;
const POOL_SIZE = 4;

export class Random {
  /** @type {bigint | null} The upper half of a draw, kept for the next that needs only 32 bits. */
  #spare = null;

  /** @param {...(bigint | number)} seeds Whole numbers, none negative. */
  constructor(...seeds) {
    const words = seedWords(seeds.flatMap((seed) => wordsOf(BigInt(seed)))).map(BigInt);
    const [start, stream] = [0, 4].map(
      (i) => (words[i + 1] << 96n) | (words[i] << 64n) | (words[i + 3] << 32n) | words[i + 2],
    );
    this.increment = BigInt.asUintN(128, (stream << 1n) | 1n);
    this.state = this.increment + start;
    this.#next64();
  }

  /** A uniform number from 0 up to 1. */
  uniform() {
    return Number(this.#next64() >> 11n) / 2 ** 53;
  }

  /** Draw a whole number below `count`, by the method of Lemire (2019). @param {number} count */
  below(count) {
    if (count === 1) return 0;
    for (;;) {
      const product = this.#next32() * BigInt(count);
      if (BigInt.asUintN(32, product) >= 2 ** 32 % count) return Number(product >> 32n);
    }
  }

  #next32() {
    const spare = this.#spare;
    const drawn = spare ?? this.#next64();
    this.#spare = spare === null ? drawn >> 32n : null;
    return BigInt.asUintN(32, drawn);
  }

  #next64() {
    this.state = BigInt.asUintN(128, this.state * MULTIPLIER + this.increment);
    const [folded, turn] = [BigInt.asUintN(64, (this.state >> 64n) ^ this.state), this.state >> 122n];
    return BigInt.asUintN(64, (folded >> turn) | (folded << (64n - turn)));
  }
}

/**
 * Split a seed into 32-bit words, the lowest first.
 * @param {bigint} seed
 * @returns {number[]}
 */
const wordsOf = (seed) => [Number(BigInt.asUintN(32, seed)), ...(seed >> 32n ? wordsOf(seed >> 32n) : [])];

/** Mix the entropy into the eight words that seed the generator. @param {number[]} entropy */
function seedWords(entropy) {
  const hash = hasher(0x43b0d7e5, 0x931e8875);
  const pool = Array.from({ length: POOL_SIZE }, (_, i) => hash(entropy[i] ?? 0));
  /** @type {(i: number, value: number) => void} */
  function mixInto(i, value) {
    const mixed = Math.imul(0xca01f9dd, pool[i]) - Math.imul(0x4973f715, hash(value));
    pool[i] = (mixed ^ (mixed >>> 16)) >>> 0;
  }
  for (const from of pool.keys()) for (const to of pool.keys()) if (from !== to) mixInto(to, pool[from]);
  for (const word of entropy.slice(POOL_SIZE)) for (const to of pool.keys()) mixInto(to, word);
  return [...pool, ...pool].map(hasher(0x8b51f9dd, 0x58f38ded));
}

/** @type {(constant: number, multiplier: number) => (value: number) => number} */
function hasher(constant, multiplier) {
  return (value) => {
    const before = constant;
    constant = Math.imul(constant, multiplier);
    const hashed = Math.imul(value ^ before, constant);
    return (hashed ^ (hashed >>> 16)) >>> 0;
  };
}
