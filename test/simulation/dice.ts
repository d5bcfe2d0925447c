import { seededRandom } from "../support/virtual-clock.js";

/** Every choice that the simulation makes. */
export class Dice {
  constructor(seed) {
    // Neighbouring seeds start far apart in the generator's cycle.
    this.random = seededRandom(Math.floor(seededRandom(seed)() * 2 ** 32));
  }

  chance = (probability) => this.random() < probability;
  between = (least, most) => least + Math.floor(this.random() * (most - least + 1));
  pick = (choices) => choices[this.between(0, choices.length - 1)];
  some = (choices, probability) => choices.filter(() => this.chance(probability));

  /** A key of `weights`, as often as its weight says. */
  weighted(weights) {
    const entries = Object.entries(weights);
    let left = this.random() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [key, weight] of entries) {
      left -= weight;
      if (left < 0) return key;
    }
  }
}
