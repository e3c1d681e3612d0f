tenure_library(tenure_curl PUBLIC tenure_wire PRIVATE CURL::libcurl)
