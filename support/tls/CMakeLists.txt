tenure_library(tenure_tls PUBLIC tenure_wire PRIVATE OpenSSL::SSL)
