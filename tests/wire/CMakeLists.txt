tenure_test(wire_tests)
