// Generalised Hough voting for a person's centre and height (Seemann et al., Eq. 8-9), and top-down segmentation.

// Features: rows of x, y, sigma and grey level; for each, its matching entries (-1 for none), how strongly it activates
// them, and a signature. A vote fades with the distance between its feature's signature and its occurrence's.
struct Matched {
  Array<float> points;
  Array<int32_t> entries;
  Array<float> activation, signatures;
  Matched(Array<float> points, Array<int32_t> entries, Array<float> activation, Array<float> signatures)
      : points(points), entries(entries), activation(activation), signatures(signatures) {
    require(points.ndim() == 2 && points.shape(1) == 4 && entries.ndim() == 2 && entries.shape(0) == points.shape(0) &&
                activation.size() == entries.size() && signatures.ndim() == 2 && signatures.shape(0) == points.shape(0),
            "each feature needs a point, entries, activations and a signature");
  }
};

using Triple = std::array<float, 3>;
using Radii = Triple;  // of a kernel: x, y and height, as shares of the height

static float squared_distance(const float* a, const float* b, int length) {
  float sums[8] = {}, sum = 0;
  int i = 0;
  for (; i + 8 <= length; i += 8)
    for (int k = 0; k < 8; k++) sums[k] += (a[i + k] - b[i + k]) * (a[i + k] - b[i + k]);
  for (; i < length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum + ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

class Voter {
 public:
  // A row of `table` is the centre's offset x, y in body heights, the body's height in sigmas, and a weight.
  Voter(Array<int32_t> entries, Array<float> table, Array<float> signatures) : signatures(signatures) {
    require(table.ndim() == 2 && table.shape(1) == 4 && entries.size() == table.shape(0) && signatures.ndim() == 2 &&
                signatures.shape(0) == table.shape(0), "each occurrence needs an entry and a signature");
    for (int i = 0; i < entries.size(); i++) {
      const float* row = table.data() + 4 * size_t(i);
      require(entries.data()[i] >= 0 && entries.data()[i] < 1 << 20, "an entry is out of range");
      require(std::isfinite(row[0] + row[1] + row[2] + row[3]) && row[2] > 0, "an occurrence is out of range");
      occurrences.push_back({row[0], row[1], row[2], row[3], entries.data()[i], i});
      reach_x = std::max(reach_x, std::abs(row[0])), reach_y = std::max(reach_y, std::abs(row[1]));
    }
    std::sort(occurrences.begin(), occurrences.end(),
              [](auto& a, auto& b) { return std::tie(a.entry, a.ratio, a.row) < std::tie(b.entry, b.ratio, b.row); });
    starts.assign(occurrences.empty() ? 1 : occurrences.back().entry + 2, 0);
    for (const Occurrence& o : occurrences) starts[o.entry + 1]++;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    slot.assign(occurrences.size(), -1);
  }

  // The weight voted into square cells of `cell` pixels, by votes for a height from `shortest` to `tallest`.
  Array<float> accumulate(const Matched& features, float shortest, float tallest, float cell, int columns, int rows) {
    require(is_side(columns) && is_side(rows), "the grid is empty or huge");
    Array<float> result({rows, columns});
    float* sums = result.mutable_data();
    std::fill_n(sums, result.size(), 0.f);
    for (int k = 0; k < features.points.shape(0); k++)
      each_vote(features, k, shortest, tallest, [&](int, float x, float y, float, float weight) {
        x /= cell, y /= cell;
        if (x >= 0 && y >= 0 && x < columns && y < rows) sums[int(y) * columns + int(x)] += weight;
      });
    return result;
  }

  // Mean shift from `at` (x, y, height), with an Epanechnikov kernel.
  // Gives the mode, and the feature, occurrence and kernel-weighted weight of each vote there.
  py::tuple climb(const Matched& features, Triple at, Radii radii, int steps) {
    std::vector<Vote> votes = support(features, at, radii);
    for (; steps > 0 && !votes.empty(); steps--) {
      double sum[3] = {}, total = 1e-30;
      for (const Vote& vote : votes) {
        for (int i = 0; i < 3; i++) sum[i] += vote.weight * vote.at[i];
        total += vote.weight;
      }
      Triple next{float(sum[0] / total), float(sum[1] / total), float(sum[2] / total)};
      if (std::hypot(next[0] - at[0], next[1] - at[1], next[2] - at[2]) < 0.003 * at[2]) break;
      votes = support(features, at = next, radii);
    }
    Array<int32_t> feature(votes.size()), occurrence(votes.size());
    Array<float> weight(votes.size());
    for (size_t i = 0; i < votes.size(); i++) {
      feature.mutable_data()[i] = votes[i].feature, occurrence.mutable_data()[i] = occurrences[votes[i].index].row;
      weight.mutable_data()[i] = votes[i].weight * votes[i].closeness;
    }
    return py::make_tuple(at, feature, occurrence, weight);
  }

 private:
  struct Occurrence {
    float x, y, ratio, weight;
    int entry, row;
  };
  struct Vote {
    Triple at;
    float weight, closeness;
    int feature, index;
  };
  std::vector<Occurrence> occurrences;  // by entry, then by ratio
  std::vector<int> starts, slot;        // `slot` is scratch: where an occurrence's vote is, within one kernel
  Array<float> signatures;
  float reach_x = 0, reach_y = 0;

  template <class Take>
  void each_vote(const Matched& features, int k, float shortest, float tallest, Take take) const {
    const float* point = features.points.data() + 4 * k;
    const float x = point[0], y = point[1], sigma = point[2], most = tallest / sigma;
    for (int n = features.entries.shape(1), m = k * n; m < (k + 1) * n; m++) {
      const int entry = features.entries.data()[m];
      if (entry < 0 || entry >= int(starts.size()) - 1) continue;
      const Occurrence *first = occurrences.data(), *end = first + starts[entry + 1];
      const float activation = features.activation.data()[m];
      auto* o = std::lower_bound(first + starts[entry], end, shortest / sigma, [](auto& a, float r) { return a.ratio < r; });
      for (; o < end && o->ratio <= most; o++) {
        float height = o->ratio * sigma;
        take(int(o - first), x + o->x * height, y + o->y * height, height, o->weight * activation);
      }
    }
  }

  // The votes inside the kernel. An occurrence counts once, by its best vote, however many features hit it.
  std::vector<Vote> support(const Matched& features, Triple at, Radii radii) {
    std::vector<Vote> votes;
    const float tallest = at[2] * (1 + radii[2]);
    const int length = signatures.shape(1);
    require(!length || features.signatures.shape(1) == length, "the signatures differ in length");
    const Triple scale{1 / (radii[0] * at[2]), 1 / (radii[1] * at[2]), 1 / (radii[2] * at[2])};
    for (int k = 0; k < features.points.shape(0); k++) {
      const float* point = features.points.data() + 4 * k;
      if (std::abs(point[0] - at[0]) > (reach_x + radii[0]) * tallest) continue;
      if (std::abs(point[1] - at[1]) > (reach_y + radii[1]) * tallest) continue;
      each_vote(features, k, at[2] * (1 - radii[2]), tallest, [&](int index, float x, float y, float height, float weight) {
        float dx = (x - at[0]) * scale[0], dy = (y - at[1]) * scale[1], dh = (height - at[2]) * scale[2];
        Vote vote{{x, y, height}, weight, 1 - dx * dx - dy * dy - dh * dh, k, index};
        if (!(vote.closeness > 0)) return;
        const float *seen = features.signatures.data() + k * length, *learnt = signatures.data() + occurrences[index].row * length;
        vote.closeness -= squared_distance(seen, learnt, length);
        if (!(vote.closeness > 0)) return;
        if (slot[index] < 0) slot[index] = votes.size(), votes.push_back(vote);
        else if (Vote& rival = votes[slot[index]]; vote.closeness * weight > rival.closeness * rival.weight) rival = vote;
      });
    }
    for (const Vote& vote : votes) slot[vote.index] = -1;
    return votes;
  }
};

// Figure and ground maps (2, rows, columns). Vote i adds its weight times mask patch `patch[i]`, and times the
// patch's complement, over the disc (x, y, radius) of its feature. Votes must come in order of their feature.
static Array<float> paint(Array<float> discs, Array<int32_t> feature, Array<int32_t> patch, Array<float> weight,
                          Array<uint8_t> patches, int columns, int rows) {
  require(discs.ndim() == 2 && discs.shape(1) == 3 && patches.ndim() == 3 && patches.shape(1) == patches.shape(2) &&
              patch.size() == feature.size() && weight.size() == feature.size(), "each vote needs a disc and a patch");
  require(is_side(patches.shape(1)) && is_side(columns) && is_side(rows), "the patches or the maps are empty or huge");
  const int side = patches.shape(1), count = feature.size();
  Array<float> result({2, rows, columns});
  float *figure = result.mutable_data(), *ground = figure + size_t(rows) * columns;
  std::fill_n(figure, result.size(), 0.f);
  std::vector<float> mixed(side * side);
  for (int i = 0; i < count;) {
    const int k = feature.data()[i];
    require(k >= 0 && k < discs.shape(0), "a feature is out of range");
    float total = 0;
    std::fill(mixed.begin(), mixed.end(), 0.f);
    for (; i < count && feature.data()[i] == k; total += weight.data()[i++]) {
      require(patch.data()[i] >= 0 && patch.data()[i] < patches.shape(0), "a patch is out of range");
      const uint8_t* mask = patches.data() + size_t(patch.data()[i]) * side * side;
      const float share = weight.data()[i];
      for (int p = 0; p < side * side; p++) mixed[p] += share * mask[p];
    }
    const float radius = discs.data()[3 * k + 2], to_patch = side / (2 * radius);
    require(radius > 1e-6 && radius + std::abs(discs.data()[3 * k]) + std::abs(discs.data()[3 * k + 1]) < 1e6,
            "a disc is out of range");
    const float left = discs.data()[3 * k] - radius - 0.5f, top = discs.data()[3 * k + 1] - radius - 0.5f;
    for (int y = std::max(int(std::ceil(top)), 0); y < rows && y < top + 2 * radius; y++)
      for (int x = std::max(int(std::ceil(left)), 0); x < columns && x < left + 2 * radius; x++) {
        float value = mixed[std::min(int((y - top) * to_patch), side - 1) * side + std::min(int((x - left) * to_patch), side - 1)];
        figure[y * columns + x] += value, ground[y * columns + x] += total - value;
      }
  }
  return result;
}
