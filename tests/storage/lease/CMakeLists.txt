tenure_test(lease_tests LINK tenure_lease)
