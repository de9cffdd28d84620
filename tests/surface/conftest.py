def pytest_addoption(parser):
    parser.addoption("--record-surface", action="store_true", help="add new surface to tests/surface/record")
