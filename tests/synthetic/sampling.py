"""Random sampling helpers."""

import colorsys
import math
import random


class Sampler(random.Random):
    def flip_coin(self, probability=0.5):
        return self.random() < probability

    def choose_weighted(self, **weights):
        """Return one keyword name, with a probability proportional to its value."""
        return self.choices(list(weights), list(weights.values()))[0]

    def choose_from(self, options):
        """Return one item of the `|`-separated string `options`."""
        return self.choice(options.split("|"))

    def sample_log_uniform(self, low, high):
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def sample_count(self, low, high):
        """Return an integer from `low` to `high`, log-uniformly distributed."""
        return int(self.sample_log_uniform(low, max(low, high) + 1))

    def sample_color(self, low_lightness, high_lightness):
        saturation = self.choice([0, self.uniform(0.3, 0.9)])
        lightness = self.uniform(low_lightness, high_lightness)
        return colorsys.hls_to_rgb(self.random(), lightness, saturation)
