#pragma once

// Text is read in chunks of whole lines, so that threads can parse them and memory stays bounded.

#include <app/io/pipeline.hpp>
#include <app/io/reader.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

namespace tilemul::app::io {

/// Whole lines. Each ends with '\n', whatever it ended with in the file.
struct Chunk {
  Storage storage;
  std::size_t first = 0;
  std::size_t last = 0;
  std::int64_t first_line = 0;
  /// How many lines of the file were left out before an offset in the storage.
  std::map<std::size_t, std::int64_t> dropped = {};

  char const *begin() const { return storage.data() + first; }
  char const *end() const { return storage.data() + last; }
  std::size_t size() const { return last - first; }
  void clear();
  std::int64_t dropped_before(char const *place) const;
  std::int64_t line_of(char const *place) const {
    return first_line + std::count(begin(), place, '\n') + dropped_before(place);
  }
};

/// Thrown by a parser, which need not know its line's number.
struct BadLine {
  char const *place;
  std::string problem;
};

/// The line that starts at `first`, without its end.
inline std::string_view line_at(char const *first, char const *last) {
  auto const *const end = static_cast<char const *>(std::memchr(first, '\n', last - first));
  return {first, static_cast<std::size_t>(end - first)};
}

class Lines {
public:
  Lines(Reader &input, std::size_t chunk_bytes) : input_(input), chunk_bytes_(chunk_bytes) {}

  Reader const &input() const { return input_; }

  /// The lines that have been looked at but not consumed.
  Chunk const &ahead() const { return ahead_; }
  /// Adds at least one line to them, and may move them. False at the end.
  bool look_further();
  /// Consumes the lines ahead that lie before `place`.
  void skip_to(char const *place);
  /// Consumes lines until one fails the test, and returns that one. None at the end.
  template <class Test>
  std::optional<std::string_view> skip_while(Test const &test);
  /// Forgets the lines ahead from `place` on. Later lines keep their numbers.
  void drop_from(char const *place);
  /// Of those that have been read from the input.
  std::size_t unconsumed_bytes() const { return ahead_.size() + unfinished_line_.size(); }

  /// Parses all remaining lines on several threads. A Parser has:
  ///   Parsed, what a chunk holds, with a clear();
  ///   parse_line(first, last, parsed), which returns where the next line starts;
  ///   add(parsed, chunk), which is called for one chunk at a time, in order.
  template <class Parser>
  void parse_rest(Parser &parser);

private:
  bool append_lines(Chunk &chunk, std::size_t bytes);
  bool take(Chunk &chunk);

  Reader &input_;
  std::size_t chunk_bytes_;
  Chunk ahead_{{}, 0, 0, 1};
  std::string unfinished_line_;
};

template <class Test>
std::optional<std::string_view> Lines::skip_while(Test const &test) {
  do {
    for (char const *at = ahead_.begin(); at != ahead_.end();) {
      std::string_view const line = line_at(at, ahead_.end());
      if (!test(line)) {
        skip_to(at);
        return line;
      }
      at += line.size() + 1;
    }
    skip_to(ahead_.end());
  } while (look_further());
  return std::nullopt;
}

template <class Parser>
void Lines::parse_rest(Parser &parser) {
  struct Piece {
    Chunk chunk;
    typename Parser::Parsed parsed;
    std::int64_t lines;
    std::optional<BadLine> bad_line;
  };
  std::int64_t next_line = ahead_.first_line;

  auto const parse = [&](Piece &piece) {
    piece.parsed.clear();
    std::int64_t lines = 0;
    try {
      for (char const *at = piece.chunk.begin(), *end = piece.chunk.end(); at != end; ++lines)
        at = std::as_const(parser).parse_line(at, end, piece.parsed);
    } catch (BadLine &bad_line) {
      piece.bad_line = std::move(bad_line);
    }
    piece.lines = lines;
  };
  auto const add = [&](Piece &piece) {
    piece.chunk.first_line = next_line;
    next_line += piece.lines + piece.chunk.dropped_before(piece.chunk.end());
    try {
      parser.add(piece.parsed, piece.chunk);
    } catch (BadLine &earlier) {
      piece.bad_line = std::move(earlier);
    }
    if (piece.bad_line)
      input_.fail_at_line(piece.chunk.line_of(piece.bad_line->place), piece.bad_line->problem);
  };
  run_pipeline<Piece>([&](Piece &piece) { return take(piece.chunk); }, parse, add);
}

} // namespace tilemul::app::io
