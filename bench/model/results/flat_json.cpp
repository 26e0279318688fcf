#include "bench/model/results/flat_json.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace flopcheck {

class FlatJson::Builder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit Builder(FlatJson& document) : nodes_(document.nodes_), texts_(document.texts_) {}

  bool null() override { return add({.kind = Kind::null}); }
  bool boolean(bool value) override { return add({.kind = value ? Kind::truth : Kind::falsehood}); }
  bool number_integer(int64_t value) override { return add_number(static_cast<double>(value)); }
  bool number_unsigned(uint64_t value) override { return add_number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override {
    return add_number(value);
  }
  bool string(std::string& text) override { return add({.kind = Kind::text, .text = keep(text)}); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(Kind::object); }
  bool end_object() override { return close(); }
  bool start_array(size_t /*size*/) override { return open(Kind::array); }
  bool end_array() override { return close(); }
  bool key(std::string& text) override {
    key_ = keep(text);
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  Span keep(const std::string& text) {
    texts_ += text;
    return {texts_.size() - text.size(), text.size()};
  }
  bool add(Node node) {
    node.key = std::exchange(key_, {});
    node.end = nodes_.size() + 1;
    nodes_.push_back(node);
    return true;
  }
  bool add_number(double value) { return add({.kind = Kind::number, .number = value}); }
  bool open(Kind kind) {
    open_.push_back(nodes_.size());
    return add({.kind = kind});
  }
  bool close() {
    nodes_[open_.back()].end = nodes_.size();
    open_.pop_back();
    return true;
  }

  std::vector<Node>& nodes_;
  std::string& texts_;
  std::vector<size_t> open_;
  Span key_;
};

FlatJson::Value FlatJson::parse(std::string_view text) {
  nodes_.clear();
  texts_.clear();
  Builder builder(*this);
  return nlohmann::json::sax_parse(text, &builder) ? Value(this, 0) : Value();
}

const FlatJson::Node& FlatJson::Value::node() const {
  static constexpr Node nothing{};
  return document_ == nullptr ? nothing : document_->nodes_[index_];
}

std::optional<double> FlatJson::Value::number() const {
  return node().kind == Kind::number ? std::optional(node().number) : std::nullopt;
}

std::optional<std::string_view> FlatJson::Value::text() const {
  return node().kind == Kind::text ? std::optional(document_->view(node().text)) : std::nullopt;
}

std::string_view FlatJson::Value::key() const {
  return document_ == nullptr ? "" : document_->view(node().key);
}

FlatJson::Value FlatJson::Value::operator[](std::string_view name) const {
  Value found;
  if (!is_object()) return found;
  for (Value member(document_, index_ + 1); member.index_ < node().end;
       member.index_ = member.node().end) {
    if (member.key() == name) found = member;
  }
  return found;
}

std::vector<FlatJson::Value> FlatJson::Value::items() const {
  if (node().kind == Kind::null) return {};
  if (node().kind != Kind::array && !is_object()) return {*this};
  std::vector<Value> items;
  items.reserve(node().end - index_ - 1);
  for (size_t index = index_ + 1; index < node().end; index = items.back().node().end)
    items.push_back({document_, index});
  return items;
}

}  // namespace flopcheck
