#include "cli/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <pugixml.hpp>
#include <ranges>
#include <sstream>

#include "cli/files.hpp"
#include "cli/output.hpp"

namespace cli {
namespace {

constexpr double kWidth = 860;
constexpr double kHeight = 380;
constexpr double kLeft = 84;
constexpr double kRight = kWidth - 36;
constexpr double kTop = 56;
constexpr double kBottom = kHeight - 52;
constexpr size_t kMostMarkedPoints = 40;
constexpr size_t kLegendColumns = 4;
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"};

struct Axis {
  double from_pixel;
  double to_pixel;
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool whole_numbers = true;

  void cover(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
    whole_numbers = whole_numbers && value == std::floor(value);
  }
  void ensure_extent() {
    if (low > high) cover(0);
    if (low == high) high += std::max(1.0, std::abs(high) / 8);
  }
  double pixel(double value) const { return from_pixel + (value - low) / (high - low) * (to_pixel - from_pixel); }

  // Multiples of 1, 2 or 5 times a power of ten.
  std::vector<double> ticks() const {
    const double rough = std::max((high - low) / 7, whole_numbers ? 1.0 : 0.0);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    std::vector<double> values;
    for (int i = 0; i <= 8; ++i) {
      if (const double value = (std::ceil(low / step) + i) * step; value <= high) values.push_back(value + 0.0);
    }
    return values;
  }
};

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add(pugi::xml_node parent, const char* tag, Attributes attributes) {
  pugi::xml_node node = parent.append_child(tag);
  for (const auto& [name, value] : attributes) node.append_attribute(name) = value.c_str();
  return node;
}

std::string px(double value) { return formatted("{:.1f}", value); }

pugi::xml_node add_text(pugi::xml_node parent, double x, double y, const char* anchor, const std::string& text) {
  pugi::xml_node node = add(parent, "text", {{"x", px(x)}, {"y", px(y)}, {"text-anchor", anchor}});
  node.text() = printable(text).c_str();
  return node;
}

void add_rule(pugi::xml_node parent, double x1, double y1, double x2, double y2) {
  add(parent, "line", {{"x1", px(x1)}, {"y1", px(y1)}, {"x2", px(x2)}, {"y2", px(y2)}, {"stroke", "#ddd"}});
}

// Without `y`, the caller labels the rows.
void draw_frame(pugi::xml_node panel, const Plot& plot, const Axis& x, const Axis* y) {
  for (const double tick : x.ticks()) {
    add_rule(panel, x.pixel(tick), kTop, x.pixel(tick), kBottom);
    add_text(panel, x.pixel(tick), kBottom + 18, "middle", formatted("{:.10g}", tick));
  }
  for (const double tick : y != nullptr ? y->ticks() : std::vector<double>()) {
    add_rule(panel, kLeft, y->pixel(tick), kRight, y->pixel(tick));
    add_text(panel, kLeft - 8, y->pixel(tick) + 4, "end",
             formatted("{:.6g}", plot.logarithmic_y ? std::pow(10, tick) : tick));
  }
  add_text(panel, kLeft, 24, "start", plot.title).append_attribute("font-size") = 16;
  add_text(panel, (kLeft + kRight) / 2, kHeight - 12, "middle", plot.x_label);
  add_text(panel, -(kTop + kBottom) / 2, 18, "middle", plot.y_label).append_attribute("transform") = "rotate(-90)";
}

void draw_spread(pugi::xml_node panel, const PlotLine& line, const char* colour, const Axis& x, const Axis& y) {
  if (std::ranges::all_of(line.points, [](const PlotPoint& point) { return point.spread == 0; })) return;
  std::string outline;
  const auto visit = [&](const PlotPoint& point, double side) {
    outline += formatted("{},{} ", px(x.pixel(point.x)), px(y.pixel(std::max(point.y + side * point.spread, y.low))));
  };
  for (const PlotPoint& point : line.points) visit(point, 1);
  for (const PlotPoint& point : std::views::reverse(line.points)) visit(point, -1);
  add(panel, "polygon", {{"points", outline}, {"fill", colour}, {"fill-opacity", "0.18"}});
}

void draw_plot(pugi::xml_node panel, const Plot& plot) {
  const auto height_of = [&](double value) { return plot.logarithmic_y ? std::log10(std::max(value, 1.0)) : value; };
  Axis x{kLeft, kRight};
  Axis y{kBottom, kTop};
  for (const PlotLine& line : plot.lines) {
    for (const PlotPoint& point : line.points) {
      x.cover(point.x);
      y.cover(plot.logarithmic_y ? std::floor(height_of(point.y)) : point.y);
      y.cover(plot.logarithmic_y ? std::ceil(height_of(point.y)) : point.y + point.spread);
    }
  }
  for (const PlotBand& band : plot.bands) {
    x.cover(band.start);
    x.cover(band.end);
  }
  if (plot.starts_at_zero) y.cover(0);
  x.ensure_extent();
  y.ensure_extent();

  for (const PlotBand& band : plot.bands) {
    const double width = std::max(1.0, x.pixel(band.end) - x.pixel(band.start));
    add(panel, "rect",
        {{"x", px(x.pixel(band.start))},
         {"y", px(kTop)},
         {"width", px(width)},
         {"height", px(kBottom - kTop)},
         {"fill", "#f9dfa5"}});
  }
  draw_frame(panel, plot, x, &y);
  const size_t legend_rows = plot.lines.size() > kLegendColumns ? 2 : 1;
  const size_t legend_columns = std::max<size_t>((plot.lines.size() + legend_rows - 1) / legend_rows, 1);
  const double column_width = std::min(240.0, (kRight - kLeft) / static_cast<double>(legend_columns));
  for (size_t i = 0; i < plot.lines.size(); ++i) {
    const PlotLine& line = plot.lines[i];
    const char* colour = kColours[i % kColours.size()];
    draw_spread(panel, line, colour, x, y);
    std::string path;
    for (const PlotPoint& point : line.points) {
      const std::string across = px(x.pixel(point.x));
      const std::string down = px(y.pixel(height_of(point.y)));
      path += formatted("{},{} ", across, down);
      if (line.points.size() <= kMostMarkedPoints) {
        add(panel, "circle", {{"cx", across}, {"cy", down}, {"r", "3"}, {"fill", colour}});
      }
    }
    add(panel, "polyline", {{"points", path}, {"fill", "none"}, {"stroke", colour}, {"stroke-width", "1.5"}});
    const size_t row = i % legend_rows;
    const size_t column = i / legend_rows;
    const double across = kLeft + column_width * static_cast<double>(column);
    const double down = legend_rows == 1 ? 44 : 38 + 13 * static_cast<double>(row);
    add_text(panel, across, down, "start", line.name).append_attribute("fill") = colour;
  }
}

pugi::xml_node start_picture(pugi::xml_document& document, size_t panels) {
  const pugi::xml_node svg = add(document, "svg",
                                 {{"xmlns", "http://www.w3.org/2000/svg"},
                                  {"width", px(kWidth)},
                                  {"height", px(kHeight * static_cast<double>(panels))},
                                  {"font-family", "sans-serif"},
                                  {"font-size", "12"}});
  add(svg, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
  return svg;
}

void save_picture(const std::string& path, const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, " ");
  write_file(path, text.view());
}

}  // namespace

void save_plots(const std::string& path, const std::vector<Plot>& plots) {
  pugi::xml_document document;
  const pugi::xml_node svg = start_picture(document, plots.size());
  for (size_t i = 0; i < plots.size(); ++i) {
    const std::string shift = formatted("translate(0 {})", kHeight * static_cast<double>(i));
    draw_plot(add(svg, "g", {{"transform", shift}}), plots[i]);
  }
  save_picture(path, document);
}

// Marks that fall on one pixel are drawn once, so the picture's size has a bound.
void save_raster(const std::string& path, const std::vector<std::string>& names,
                 const std::vector<std::string>& digits) {
  constexpr size_t kMostNames = 20;
  pugi::xml_document document;
  const pugi::xml_node svg = start_picture(document, 1);
  const Axis x{kLeft, kRight, 0, static_cast<double>(digits.at(0).size() + 1)};
  const double row_height = (kBottom - kTop) / static_cast<double>(names.size());
  draw_frame(svg, {"Firings of the output neurons", "step"}, x, nullptr);
  std::vector<bool> is_drawn(static_cast<size_t>(kWidth * kHeight));
  std::string marks;
  for (size_t row = 0; row < names.size(); ++row) {
    const double middle = kTop + row_height * (static_cast<double>(row) + 0.5);
    if (row % ((names.size() + kMostNames - 1) / kMostNames) == 0)
      add_text(svg, kLeft - 8, middle + 4, "end", names[row]);
    const double length = std::clamp(0.7 * row_height, 1.0, 30.0);
    for (size_t step = 0; step < digits[row].size(); ++step) {
      const double across = x.pixel(static_cast<double>(step + 1));
      const auto pixel = static_cast<size_t>(std::floor(middle) * kWidth + across);
      if (digits[row][step] != '1' || is_drawn[pixel]) continue;
      is_drawn[pixel] = true;
      marks += formatted("M{} {}v{}", px(across), px(middle - length / 2), px(length));
    }
  }
  add(svg, "path", {{"d", marks}, {"stroke", kColours[0]}, {"stroke-width", "1.5"}});
  save_picture(path, document);
}

}  // namespace cli
