// Makes an authority and the certificates that it signs, all with P-256 keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "wire/error.hpp"

namespace tenure::tls {

// In place of a number of days: valid whatever the clock says.
inline constexpr int timeless = -1;

// As PEM.
struct KeyPair {
  std::string certificate;
  std::string key;
};

struct Subject {
  std::string name;
  // Names and IP addresses.
  std::vector<std::string> hosts;
  // It may also prove who is dialling, as a node's must. A gateway's only answers.
  bool dials = false;
  int days = 0;
};

Result<KeyPair> make_authority(const std::string& name, int days);
Result<KeyPair> make_certificate(const KeyPair& authority, const Subject& subject);

// Whether the first certificate in `ca_file` signed the first in `cert_file`.
bool has_signed(const std::filesystem::path& ca_file, const std::filesystem::path& cert_file);

// 32 bytes from the system's generator, in hex.
std::string make_secret();

}  // namespace tenure::tls
