def pytest_configure(config):
    config.addinivalue_line("markers", "quick: part of `make rtl-quick`")
