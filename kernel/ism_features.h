// Hessian-Laplace points, their Shape Contexts, and their matches in a codebook.

// Maxima of the Hessian's determinant in space whose Laplacian peaks in scale. Rows of x, y, sigma and grey level.
static Array<float> hessian_laplace(Array<float> blurs, std::vector<float> sigmas, float threshold) {
  require(blurs.ndim() == 3 && size_t(blurs.shape(0)) == sigmas.size(), "each blurred image needs its sigma");
  const int levels = blurs.shape(0), height = blurs.shape(1), width = blurs.shape(2), plane = height * width;
  std::vector<float> found, response(plane);
  {
    py::gil_scoped_release unlocked;
    auto laplacian = [&](int level, int i) {
      const float* p = blurs.data() + size_t(level) * plane + i;
      return std::abs(p[-1] + p[1] + p[-width] + p[width] - 4 * p[0]) * sigmas[level] * sigmas[level];
    };
    for (int level = 1; level + 1 < levels; level++) {
      const float *p = blurs.data() + size_t(level) * plane, gain = std::pow(sigmas[level], 4.f);
      float* r = response.data();
      for (int i = width + 1; i < plane - width - 1; i++) {
        float xx = p[i - 1] + p[i + 1] - 2 * p[i], yy = p[i - width] + p[i + width] - 2 * p[i];
        float xy = (p[i + width + 1] + p[i - width - 1] - p[i + width - 1] - p[i - width + 1]) / 4;
        r[i] = gain * std::abs(xx * yy - xy * xy);
      }
      for (int y = 2; y < height - 2; y++)
        for (int x = 2, i = y * width + 2; x < width - 2; x++, i++) {
          float around = std::max({r[i - 1], r[i + 1], r[i - width - 1], r[i - width], r[i - width + 1],
                                   r[i + width - 1], r[i + width], r[i + width + 1], threshold});
          if (r[i] > around && laplacian(level, i) > PeakTolerance * std::max(laplacian(level - 1, i), laplacian(level + 1, i)))
            found.insert(found.end(), {x + 0.5f, y + 0.5f, sigmas[level], p[i]});
        }
    }
  }
  return Array<float>({py::ssize_t(found.size() / 4), py::ssize_t(4)}, found.data());
}

constexpr int Places = 9, Orientations = 8, Grid = 32;
typedef float Votes __attribute__((vector_size(4 * Orientations), aligned(4)));

// Mikolajczyk's log-polar bins, a centre and two rings of four. A pixel is shared between its neighbouring bins.
struct LogPolar {
  float share[Grid][Grid][Places] = {};
  LogPolar() {
    for (int y = 0; y < Grid; y++)
      for (int x = 0; x < Grid; x++) {
        float dx = (x + 0.5f) * 2 / Grid - 1, dy = (y + 0.5f) * 2 / Grid - 1, radius = std::hypot(dx, dy);
        if (radius > 1) continue;
        float ring = std::clamp((radius - 0.2f) / 0.33f, 0.f, 2.f), turn = std::atan2(dy, dx) * 2 / float(M_PI) + 4;
        int sector = int(turn);
        share[y][x][0] = std::max(1 - ring, 0.f);
        for (int r = 1; r <= 2; r++) {
          float radial = std::max(1 - std::abs(ring - r), 0.f);
          share[y][x][4 * r - 3 + sector % 4] = radial * (1 - turn + sector);
          share[y][x][4 * r - 3 + (sector + 1) % 4] = radial * (turn - sector);
        }
      }
  }
};

// For each disc (x, y, radius), a histogram of the edge pixels' places and gradient directions.
static Array<float> shape_contexts(Array<int16_t> dx, Array<int16_t> dy, Array<uint8_t> edges, Array<float> discs) {
  require(edges.ndim() == 2 && dx.size() == edges.size() && dy.size() == edges.size(), "the maps differ in size");
  require(discs.ndim() == 2 && discs.shape(1) == 3, "a disc is x, y and radius");
  static const LogPolar bins;
  const int height = edges.shape(0), width = edges.shape(1), count = discs.shape(0);
  Array<float> result({count, Places * Orientations});
  float* out = result.mutable_data();
  {
    py::gil_scoped_release unlocked;
    struct Edge {
      float x, votes[Orientations];
    };
    std::vector<Edge> list;
    std::vector<int> before(size_t(height) * width + 1);  // how many edge pixels precede each pixel
    for (int i = 0; i < height * width; before[++i] = list.size()) {
      if (!edges.data()[i]) continue;
      float gx = dx.data()[i], gy = dy.data()[i], size = std::sqrt(std::sqrt(gx * gx + gy * gy));
      float turn = std::atan2(gy, gx) * Orientations / float(2 * M_PI) + Orientations;
      Edge edge{i % width + 0.5f, {}};
      edge.votes[int(turn) % Orientations] = size * (1 - turn + int(turn));
      edge.votes[(int(turn) + 1) % Orientations] = size * (turn - int(turn));
      list.push_back(edge);
    }
    auto within = [](float at, int last) { return int(std::fmin(std::fmax(at, 0.f), float(last))); };
    for (int n = 0; n < count; n++) {
      const float x = discs.data()[3 * n], y = discs.data()[3 * n + 1], radius = discs.data()[3 * n + 2];
      const float to_grid = Grid / 2 / radius;
      const int left = within(x - radius, width), right = within(x + radius + 1, width);
      Votes sum[Places] = {};
      for (int row = within(y - radius, height); row < within(y + radius + 1, height); row++) {
        const auto& shares = bins.share[within((row + 0.5f - y) * to_grid + Grid / 2, Grid - 1)];
        for (int e = before[row * width + left]; e < before[row * width + right]; e++) {
          const float* share = shares[std::clamp(int((list[e].x - x) * to_grid + Grid / 2), 0, Grid - 1)];
          for (int p = 0; p < Places; p++) sum[p] += share[p] * *reinterpret_cast<const Votes*>(list[e].votes);
        }
      }
      std::memcpy(out + size_t(n) * Places * Orientations, sum, sizeof sum);
    }
  }
  return result;
}

// For each row, the columns of its `most` largest values above `threshold`, best first and padded with -1.
static Array<int32_t> best_matches(Array<float> similarity, float threshold, int most) {
  require(similarity.ndim() == 2 && most > 0, "similarities must be a table");
  const int rows = similarity.shape(0), columns = similarity.shape(1);
  Array<int32_t> result({rows, most});
  int32_t* best = result.mutable_data();
  std::fill_n(best, result.size(), -1);
  for (int r = 0; r < rows; r++, best += most) {
    const float* value = similarity.data() + size_t(r) * columns;
    float bar = threshold;
    for (int c = 0; c < columns; c++) {
      for (; c % 16 == 0 && c + 32 <= columns; c += 16) {  // skips runs without a match, a vector at a time
        int above = 0;
        for (int i = 0; i < 16; i++) above += value[c + i] > bar;
        if (above) break;
      }
      if (!(value[c] > bar)) continue;
      int at = most - 1;
      for (; at > 0 && (best[at - 1] < 0 || value[best[at - 1]] < value[c]); at--) best[at] = best[at - 1];
      best[at] = c;
      if (best[most - 1] >= 0) bar = value[best[most - 1]];
    }
  }
  return result;
}
