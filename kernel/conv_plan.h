// A network's layers, and where each of their pixels lies in memory for one size of picture.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <new>
#include <stdexcept>
#include <vector>

constexpr int NoMap = -1;

// A vector that is loaded across two cache lines costs twice as much.
template <class T>
struct OnCacheLines {
  using value_type = T;
  static constexpr std::align_val_t Line{64};
  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), Line)); }
  void deallocate(T* values, size_t) { operator delete(values, Line); }
  bool operator==(OnCacheLines) const { return true; }
  bool operator!=(OnCacheLines) const { return false; }
};
template <class T>
using Aligned = std::vector<T, OnCacheLines<T>>;

// out = relu(convolution(maps[source]) + bias) + maps[plus]. Map 0 is the picture, and map n is the nth layer's.
struct Layer {
  int source, stride, plus, size, inputs, outputs;
  bool relu, depthwise;
  Aligned<float> weights, bias;
  // In place of the weights, where the layer runs in eight bits.
  Aligned<int8_t> bytes;
  Aligned<int32_t> byte_sums;  // of each output channel
  Aligned<float> steps;        // the value of one, in each output channel
  int zero;                    // the byte that stands for an input of 0

  int depth() const { return size * size * inputs; }
};

// A picture with a border of zeros.
struct Map {
  int height, width, channels, border;
  int last_reader = 0;  // after that layer, its memory may serve another map of the same shape
  Aligned<float> values;

  Map(int height, int width, int channels, int border)
      : height(height), width(width), channels(channels), border(border),
        values(size_t(height + 2 * border) * pitch()) {}
  size_t pitch() const { return size_t(width + 2 * border) * channels; }
  float* at(int y, int x) { return &values[(y + border) * pitch() + (x + border) * channels]; }
};

struct Pixel {
  const float* corner;  // the top left of its inputs
  const float* plus;
  float* out;
};

struct Step {
  size_t pitch;  // of the input's rows
  std::vector<Pixel> pixels;
};

class Plan {
 public:
  Plan(const std::vector<Layer>& layers, int height, int width, int channels) {
    std::vector<int> borders(layers.size() + 1), last_readers(layers.size() + 1, layers.size());
    for (size_t i = 0; i < layers.size(); i++) {
      const Layer& layer = layers[i];
      borders[layer.source] = std::max(borders[layer.source], layer.size / 2);
      last_readers[layer.source] = i;
      if (layer.plus != NoMap) last_readers[layer.plus] = i;
    }
    maps_.push_back(free_map(0, height, width, channels, borders[0]));
    maps_[0]->last_reader = last_readers[0];
    for (size_t i = 0; i < layers.size(); i++) {
      const Layer& layer = layers[i];
      const Map& in = *maps_[layer.source];
      const int rows = (in.height - 1) / layer.stride + 1, columns = (in.width - 1) / layer.stride + 1;
      maps_.push_back(free_map(i, rows, columns, layer.outputs, borders[i + 1]));
      maps_.back()->last_reader = last_readers[i + 1];
      steps.push_back(step(layer, *maps_.back()));
      if (size_t(last_readers[i + 1]) == layers.size()) heads.push_back(maps_.back());
    }
  }

  Map& input() { return *maps_.front(); }

  std::vector<Step> steps;
  std::vector<Map*> heads;  // the maps that no layer reads

 private:
  // Memory that is used again stays in the cache.
  Map* free_map(int layer, int height, int width, int channels, int border) {
    for (Map& map : memory_)
      if (map.last_reader < layer && map.height == height && map.width == width && map.channels == channels &&
          map.border == border)
        return &map;
    return &memory_.emplace_back(height, width, channels, border);
  }

  Step step(const Layer& layer, Map& out) {
    Map &in = *maps_[layer.source], *plus = layer.plus == NoMap ? nullptr : maps_[layer.plus];
    const int zoom = plus && plus->height < out.height ? 2 : 1;
    if (plus && (plus->height * zoom != out.height || plus->width * zoom != out.width))
      throw std::invalid_argument("a map that is added must be of the same size, or of half of it");
    Step found{in.pitch(), {}};
    for (int y = 0; y < out.height; y++)
      for (int x = 0; x < out.width; x++)
        found.pixels.push_back({in.at(y * layer.stride - layer.size / 2, x * layer.stride - layer.size / 2),
                                plus ? plus->at(y / zoom, x / zoom) : nullptr, out.at(y, x)});
    return found;
  }

  std::deque<Map> memory_;
  std::vector<Map*> maps_;
};
