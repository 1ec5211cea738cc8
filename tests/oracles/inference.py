from oracles import brute_force


def posterior(given):
    joint = brute_force(given["variables"], given["query"] | given["evidence"])
    evidence = brute_force(given["variables"], given["evidence"])
    return [[joint], [evidence], [joint / evidence]]
