def run(case):
    if case.name == "skipped":
        case.skip("no kernel")
    dtype = case.name.split()[-1]
    return {"y": 2 * case.input("x", (2, 3), dtype), "grads": [case.input("n", 4, "int64", 0, 9)]}
