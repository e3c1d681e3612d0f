tenure_library(tenure_config PUBLIC tenure_wire PRIVATE tomlplusplus::tomlplusplus)
