#include "actors/kinds/code/code_store.hpp"

#include <algorithm>

#include "wire/record.hpp"

namespace tenure::actors {
namespace {

std::uint64_t code_piece_row(std::uint64_t blob, std::uint64_t piece) {
  return (blob * max_code_pieces) + piece;
}

void erase_code_blob(std::uint64_t blob, RowWrites& writes) {
  writes.erase_range(Table::extra, code_piece_row(blob, 0), code_piece_row(blob + 1, 0));
}

Error no_such_upload(std::uint64_t upload) {
  return {Code::bad_request, "there is no upload " + std::to_string(upload) +
                                 ": it has been used, or " + std::to_string(max_uploads) +
                                 " others have begun since; start again"};
}

}  // namespace

Status CodeStore::restore(std::string_view bytes) {
  Result<Index> index = unpack<Index>(bytes);
  if (!index) return index.error();
  index_ = *std::move(index);
  return {};
}

void CodeStore::save(RowWrites& writes) const {
  writes.set(Table::snapshot, "index", pack(index_));
}

const Release* CodeStore::release_of(std::string_view game) const {
  const auto found = std::ranges::find(index_.releases, game, &Release::game);
  return found == index_.releases.end() ? nullptr : &*found;
}

Result<CodeBlob> CodeStore::append(std::optional<std::uint64_t> upload, std::uint64_t offset,
                                   std::string data, RowWrites& writes) {
  CodeBlob blob{index_.last_blob + 1};
  if (upload) {
    const auto found = std::ranges::find(index_.uploads, *upload, &CodeBlob::number);
    if (found == index_.uploads.end()) return no_such_upload(*upload);
    blob = *found;
    if (offset + data.size() <= blob.bytes) return blob;
  }
  if (offset != blob.bytes) {
    return Error{Code::bad_request,
                 R"("offset" must be the upload's size so far: )" + std::to_string(blob.bytes)};
  }
  if (blob.bytes + data.size() > max_code_bytes || blob.pieces == max_code_pieces) {
    return Error{Code::too_large, "a game may weigh " + std::to_string(max_code_bytes >> 20) +
                                      " MiB, in " + std::to_string(max_code_pieces) +
                                      " pieces; strip a library of its debug information"};
  }
  if (!upload) {
    if (index_.uploads.size() >= max_uploads) drop_upload(index_.uploads.front().number, writes);
    index_.uploads.push_back(blob);
    index_.last_blob = blob.number;
  }
  CodeBlob& grown = *std::ranges::find(index_.uploads, blob.number, &CodeBlob::number);
  grown.bytes += data.size();
  writes.set(Table::extra, numbered(code_piece_row(grown.number, grown.pieces++)), std::move(data));
  save(writes);
  return grown;
}

Result<std::string> CodeStore::read_upload(std::uint64_t upload) {
  const auto blob = std::ranges::find(index_.uploads, upload, &CodeBlob::number);
  if (blob == index_.uploads.end()) return no_such_upload(upload);
  std::string bytes;
  bytes.reserve(blob->bytes);
  for (std::uint64_t piece = 0; piece < blob->pieces; ++piece) {
    const Result<std::string> data = read_piece(upload, piece);
    if (!data) return data.error();
    bytes += *data;
  }
  return bytes;
}

void CodeStore::drop_upload(std::uint64_t upload, RowWrites& writes) {
  const auto blob = std::ranges::find(index_.uploads, upload, &CodeBlob::number);
  if (blob == index_.uploads.end()) return;
  index_.uploads.erase(blob);
  erase_code_blob(upload, writes);
  save(writes);
}

// A release is a time, not a count, so that a deploy is also later than any that a world
// remembers and a restored index does not.
const Release& CodeStore::publish(Release release, std::uint64_t upload, Timestamp now,
                                  RowWrites& writes) {
  const auto blob = std::ranges::find(index_.uploads, upload, &CodeBlob::number);
  invariant(blob != index_.uploads.end(), "what is published has been uploaded");
  release.blob = *blob;
  release.release = now;
  index_.uploads.erase(blob);
  const auto replaced = std::ranges::find(index_.releases, release.game, &Release::game);
  if (replaced != index_.releases.end()) {
    release.release = std::max(now, replaced->release + 1);
    erase_code_blob(replaced->blob.number, writes);
    index_.releases.erase(replaced);
  }
  index_.releases.push_back(std::move(release));
  save(writes);
  return index_.releases.back();
}

Result<std::string> CodeStore::read_piece(std::uint64_t blob, std::uint64_t piece) {
  Result<std::optional<std::string>> row =
      rows_->get(Table::extra, numbered(code_piece_row(blob, piece)));
  if (!row) return row.error();
  if (*row) return std::move(**row);
  return Error{Code::unavailable, "that code has been replaced"};
}

}  // namespace tenure::actors
