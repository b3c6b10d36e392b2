#pragma once

#include <app/io/source.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace tilemul::app::io {

/// Reads a named source, with as much look-ahead as is asked for.
class Reader {
public:
  Reader(std::string name, std::unique_ptr<Source> source)
      : name_(std::move(name)), source_(std::move(source)) {}

  std::string const &name() const { return name_; }
  /// The bytes consumed so far.
  std::size_t offset() const { return offset_; }
  /// The bytes not yet consumed, if that is known.
  std::optional<std::size_t> remaining() const;

  /// The next `bytes` bytes, or fewer at the end, without consuming them. Valid until the next
  /// peek.
  std::string_view peek(std::size_t bytes);
  bool starts_with(std::string_view prefix) { return peek(prefix.size()) == prefix; }
  /// Consumes bytes that peek has shown.
  void skip(std::size_t bytes);
  /// Returns how many bytes it read: fewer than asked only at the end.
  std::size_t read(char *to, std::size_t bytes);
  /// Consumes the next bytes by mapping them, if the source can. Nothing can be read afterwards.
  Storage map(std::size_t bytes);

  /// Each throws an InputError that starts with the name.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_at_line(std::int64_t line, std::string_view problem) const;

private:
  std::size_t read_source(char *to, std::size_t bytes);

  std::string name_;
  std::unique_ptr<Source> source_;
  bool exhausted_ = false; // a terminal would be read again after its end
  std::size_t offset_ = 0;
  Storage ahead_;
  std::size_t begin_ = 0; // of what is not consumed in ahead_
  std::size_t end_ = 0;
};

/// Text from a file for a message: in quotes, shortened, and with no control characters.
std::string excerpt(std::string_view text);

} // namespace tilemul::app::io
