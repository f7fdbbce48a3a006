// One level of the HOG scan (Dalal and Triggs), with the constants of OpenCV's people detector.
//
// A row of pixels is kept as 8 phases (x modulo 8), each a run of cells. A vector then holds the same pixel of
// neighbouring cells, and no step needs a shuffle. Rows stream through, so that all of it stays in cache.

// A pixel's weight along one axis of a block, for the block's first and second cell: Gaussian times bilinear.
struct Taper {
  float of[2][16];
  Taper() {
    for (int cell = 0; cell < 2; cell++)
      for (int i = 0; i < 16; i++)
        of[cell][i] = std::exp(-(i - 8.f) * (i - 8.f) / 32) * std::max(0.f, 1 - std::abs((i - 3.5f) / 8 - cell));
  }
};

class Scanner {
 public:
  explicit Scanner(const Level& level)
      : level(level),
        cells((level.columns + 7 + Lanes - 1) / Lanes * Lanes),
        pitch(cells + 2 * Lanes),
        line(Phases * cells),
        source_column(line), blend(line), pairs(2 * line),
        stretched(2 * 3 * line), pixels(10 * 3 * line),
        halves(2 * 9 * 16 * pitch), blocks(36 * pitch), sums(level.rows * pitch) {
    for (int phase = 0; phase < Phases; phase++)
      for (int cell = 0; cell < cells; cell++) {
        Tap tap = source_tap(level.left + 8 * cell + phase - 1, level.width, level.image_width);
        source_column[phase * cells + cell] = tap.first;
        blend[phase * cells + cell] = tap.share;
      }
  }

  void run(float* scores) {
    int summed = -2;  // the last cell row that is in `halves`
    for (int row = 0; row < level.rows + 14; row++) {
      int top = level.top + 8 * row;
      if (top < -Mirrored || top + 16 > level.height + Mirrored) {
        std::fill(blocks.begin(), blocks.end(), UnseenFeature);
      } else {
        if (summed != row) sum_cells(row, false);
        sum_cells(summed = row + 1, true);
        normalise_blocks(row);
      }
      for (int first = 0; first < 15; first += 5)
        if (row - first >= 0 && row - first - 4 < level.rows)
          for (int x = 0; x < level.columns; x += 2 * Lanes)
            level.columns - x > Lanes ? weigh<2>(row, first, x) : weigh<1>(row, first, x);
    }
    for (int row = 0; row < level.rows; row++)
      for (int x = 0; x < level.columns; x++) *scores++ = sums[row * pitch + x] + level.weights[3780];
  }

 private:
  static constexpr int Phases = 10;  // a cell's 8, and a neighbour on each side for the gradient
  const Level level;
  const Taper taper;
  const int cells, pitch, line;
  std::vector<int> source_column;
  std::vector<float> blend;
  std::vector<uint32_t> pairs;
  std::vector<float> stretched, pixels, halves, blocks, sums;
  int stretched_row[2] = {-1, -1};

  // A row of the image at the level's width, as three planes of square roots.
  const float* stretch(int y) {
    float* out = &stretched[y % 2 * 3 * line];
    if (stretched_row[y % 2] == y) return out;
    stretched_row[y % 2] = y;
    const uint32_t* source = level.image + size_t(y) * level.image_width;
    const int* column = source_column.data();
    uint32_t* pair = pairs.data();
    for (int i = 0, n = line; i < n; i++) std::memcpy(pair + 2 * i, source + column[i], 8);
    Ints even;
    for (int i = 0; i < Lanes; i++) even[i] = 2 * i;
    for (int i = 0; i < line; i += Lanes) {
      Ints first = load<Ints>(pair + 2 * i), second = load<Ints>(pair + 2 * i + Lanes), left, right;
#ifdef __clang__
      for (int k = 0; k < Lanes; k++) left[k] = pair[2 * (i + k)], right[k] = pair[2 * (i + k) + 1];
#else
      left = __builtin_shuffle(first, second, even), right = __builtin_shuffle(first, second, even + 1);
#endif
      for (int c = 0; c < 3; c++) {
        Floats a = __builtin_convertvector(left >> 8 * c & 255, Floats);
        Floats b = __builtin_convertvector(right >> 8 * c & 255, Floats);
        store(out + c * line + i, root(a + (b - a) * load(&blend[i])));
      }
    }
    return out;
  }

  float* pixel_row(int y) { return &pixels[(y + 1) % 10 * 3 * line]; }

  void resample(int y) {
    Tap tap = source_tap(level.top + y, level.height, level.image_height);
    const float *a = stretch(tap.first), *b = stretch(tap.first + 1);
    float* out = pixel_row(y);
    for (int i = 0, n = 3 * line; i < n; i += Lanes) store(out + i, load(a + i) + (load(b + i) - load(a + i)) * tap.share);
  }

  // The strongest channel's gradient: its size, and its direction in bins, from 0 to 9.
  void gradient(const float* above, const float* here, const float* below, Floats& size, Floats& bin) const {
    Floats dx{}, dy{}, best = all(-1);
    for (int c = 0; c < 3 * line; c += line) {
      Floats x = load(here + c + cells) - load(here + c - cells), y = load(below + c) - load(above + c);
      Floats square = x * x + y * y;
      dx = square >= best ? x : dx, dy = square >= best ? y : dy, best = larger(square, best);
    }
    Floats x = absolute(dx), y = absolute(dy), t = smaller(x, y) / (larger(x, y) + 1e-12f), t2 = t * t;
    Floats angle = t * (2.8641814f + t2 * (-0.9333769f + t2 * (0.4456991f - t2 * 0.1269838f)));  // atan, times 9 / pi
    angle = y > x ? 4.5f - angle : angle;
    angle = dx * dy < 0 ? 8.5f - angle : angle - 0.5f;
    size = root(best), bin = angle < 0 ? angle + 9 : angle;
  }

  // Index of what a cell gives to histogram (cx, cy) of a block, when it is quadrant (qx, qy) of that block.
  static constexpr int role(int qx, int cx, int qy, int cy) { return qx * 8 + cx * 4 + qy * 2 + cy; }
  float* half(int row, int bin, int role) { return &halves[((row % 2 * 9 + bin) * 16 + role) * pitch]; }

  void sum_cells(int row, bool continues) {
    for (int y = continues ? 1 : -1; y <= 8; y++) resample(8 * row + y);
    for (int x = 0; x < cells; x += Lanes) {
      Floats size[8][8], bin[8][8];
      for (int y = 0; y < 8; y++) {
        const float *above = pixel_row(8 * row + y - 1), *here = pixel_row(8 * row + y), *below = pixel_row(8 * row + y + 1);
        for (int p = 0, at = x + cells; p < 8; p++, at += cells)
          gradient(above + at, here + at, below + at, size[p][y], bin[p][y]);
      }
      for (int b = 0; b < 9; b++) {
        Floats down[4][8];
        for (int p = 0; p < 8; p++) {
          Floats sum[4] = {};
#pragma GCC unroll 8
          for (int y = 0; y < 8; y++) {
            Floats distance = b ? absolute(bin[p][y] - float(b)) : smaller(bin[p][y], 9 - bin[p][y]);
            Floats vote = positive(size[p][y] - size[p][y] * distance);
            sum[0] += vote * taper.of[0][y], sum[3] += vote * taper.of[1][8 + y];
            if (y >= 4) sum[1] += vote * taper.of[1][y];
            else sum[2] += vote * taper.of[0][8 + y];
          }
          for (int k = 0; k < 4; k++) down[k][p] = sum[k];
        }
        for (int k = 0; k < 4; k++) {
          Floats sum[4] = {};
#pragma GCC unroll 8
          for (int p = 0; p < 8; p++) {
            sum[0] += down[k][p] * taper.of[0][p], sum[3] += down[k][p] * taper.of[1][8 + p];
            if (p >= 4) sum[1] += down[k][p] * taper.of[1][p];
            else sum[2] += down[k][p] * taper.of[0][8 + p];
          }
          for (int j = 0; j < 4; j++) store(half(row, b, 4 * j + k) + x, sum[j]);
        }
      }
    }
  }

  // L2-Hys.
  void normalise_blocks(int row) {
    for (int x = 0; x < cells; x += Lanes) {
      Floats feature[36], square{}, clipped{};
      for (int k = 0; k < 36; k++) {
        int cx = k / 18, cy = k / 9 % 2, b = k % 9;
        feature[k] = load(half(row, b, role(0, cx, 0, cy)) + x) + load(half(row, b, role(1, cx, 0, cy)) + x + 1) +
                     load(half(row + 1, b, role(0, cx, 1, cy)) + x) + load(half(row + 1, b, role(1, cx, 1, cy)) + x + 1);
        square += feature[k] * feature[k];
      }
      Floats scale = 1 / (root(square) + 3.6f);
      for (Floats& f : feature) f = smaller(f * scale, all(0.2f)), clipped += f * f;
      scale = 1 / (root(clipped) + 1e-3f);
      for (int k = 0; k < 36; k++) store(&blocks[k * pitch + x], feature[k] * scale);
    }
  }

  // Adds this row of blocks to the five rows of windows that have it as block row `first` to `first + 4`.
  template <int Vectors>
  void weigh(int row, int first, int x) {
    Floats sum[5][Vectors] = {};
    for (int bx = 0; bx < 7; bx++)
      for (int k = 0; k < 36; k++)
        for (int v = 0; v < Vectors; v++) {
          Floats feature = load(&blocks[k * pitch + x + bx + v * Lanes]);
          for (int by = 0; by < 5; by++) sum[by][v] += feature * level.weights[(bx * 15 + first + by) * 36 + k];
        }
    for (int by = 0; by < 5; by++)
      for (int v = 0, window = row - first - by; v < Vectors && window >= 0 && window < level.rows; v++) {
        float* to = &sums[window * pitch + x + v * Lanes];
        store(to, load(to) + sum[by][v]);
      }
  }
};

inline void scan(const Level& level, float* scores) { Scanner(level).run(scores); }
