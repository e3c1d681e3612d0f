#include "storage/lease/etcd/advice.hpp"

namespace tenure::lease {

std::string_view fix_for_connection(curl::Fault fault, std::string_view cause) {
  const auto says = [&](std::string_view words) { return cause.find(words) != cause.npos; };
  if (fault == curl::Fault::certificate || says("alert bad certificate") ||
      says("alert certificate") || says("alert unknown ca")) {
    return "this node and etcd need certificates of one authority, under [tls]; with no [tls] and "
           "a managed etcd, all nodes need to see each other's data directories";
  }
  if (fault == curl::Fault::unknown_host) return "check that host's name, and that it is up";
  if (fault == curl::Fault::not_http) {
    return "check that this is etcd's client port, and whether it takes http:// or https://";
  }
  return {};
}

std::string_view fix_for_status(long status, std::string_view body) {
  const auto says = [&](std::string_view words) { return body.find(words) != body.npos; };
  if (says("user name is empty") || says("CommonName of client") || says("permission denied")) {
    return "this etcd has user authentication, which is not supported; turn that off, and use "
           "client certificates";
  }
  if (says("HTTP request to an HTTPS server")) return "this etcd needs https:// and [tls]";
  if (says("database space exceeded")) return "compact and defragment etcd, and disarm its alarm";
  // etcd's own errors have a gRPC code.
  if (says("\"code\"") || says("grpc_code") || status >= 500) return {};
  if (status == 404) {
    return "etcd's JSON gateway is off, or this is not its client port; start etcd with "
           "--enable-grpc-gateway=true, or put `enable-grpc-gateway: true` in its config file";
  }
  return "this does not answer as etcd does; check [etcd] endpoints";
}

}  // namespace tenure::lease
