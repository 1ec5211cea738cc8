"""The words that may stand around an answer. One that is not here sends the answer to review.

None of them may change what an answer says, as `twice`, `million`, `also` and `reversed` would.
"""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


APPROXIMATELY = word_set("about approx approximately roughly around circa ca exactly precisely")

UNITS = word_set("""
    parameter parameters param params free independent entries entry number numbers edge edges node
    nodes state states value values weights biases nats observations samples rows cells
    multiplications additions operations probabilities terms variables vertices arrow arrows arcs
    links chord chords clique cliques configurations combinations assignments messages factors paths
    orders orderings in total all altogether overall rounded approx approximately exactly
""")

LINKS = word_set("""
    is are was be equals equal get gets got gives give giving yields obtain obtained find found have
    has need needs needed require requires required think believe guess say choose use add observe
    take try form forms make makes comes works suffices seems looks like should would must eliminate
    separates separate blocks block contains includes reckon calculate calculated
""")
"""Verbs that tie the answer to the rest of its sentence."""

FILLERS = LINKS.union(
    APPROXIMATELY,
    UNITS,
    word_set("""
        the a an i we you it its this that these they there here my our one so thus hence therefore
        then just only simply probably clearly definitely indeed always e.g. i.e. namely yes which
        ish answer ans result solution final example set list path trail route order ordering cycle
        loop probability prob chance posterior likelihood vector matrix type connection structure
        junction option map statement claim normalised normalized respectively maximal minimal valid
        possible topological directed undirected new moral fill
        """),
)
"""They may touch the answer, as in `I get about 0.3`."""

NEUTRAL = word_set("""
    answer ans result solution final my the so it this that statement claim connection type is i we
    think believe guess say get got find thus hence therefore would choose pick option definitely
    clearly indeed probably correct
""")
"""Beside a yes or a choice, any other word may turn its meaning: `dependent: True`."""

RELATIVES = word_set("""
    parent parents child children spouse spouses co coparent coparents ancestor ancestors descendant
    descendants neighbour neighbours neighbor neighbors root roots leaf leaves blanket collider
    colliders evidence
""")
"""After a comma, they could be more members of a list of nodes."""

DENIABLE = word_set("""
    observed conditioned blocked blocking open opened active inactive closed path paths trail
    independent dependent separated connected collider colliders descendant descendants evidence
    edge edges adjacent serial diverging converging chain fork
""")
"""A remark may put `no` or `not` before these."""

KNOWN = FILLERS.union(
    RELATIVES,
    DENIABLE,
    word_set("""
        of to from by at into on for with via through between given as using and both each every any
        them their itself themselves do does did can will been being where when once after up out
        off own same two three four single common shared share shares bayes rule theorem formula law
        sum product chain definition table tables cpt cpts graph network model dag tree question
        above below see work working calculator hand python numpy computed calculation computation
        checked verified symmetry symmetric ball prior marginal marginally conditional conditionally
        conditioning joint distribution independence unobserved hidden unblocked opens separation
        separator separating d markov property local moralisation moralization moralised moralized
        married marry marrying triangulation triangulated elimination eliminating variable added
        natural log logarithm ln mean variance covariance estimate mle maximum most likely probable
        best smallest shortest unique length size sums normalising normalizing normalisation
        normalization rounding decimal decimals fraction exact simplified column row vectors point
        points pointing meet meets go goes going incoming middle head heads tail tails fork serial
        diverging converging v explaining away cause effect correct right enough sufficient
        factorisation factorization assignment configuration viterbi equation eq lecture slide notes
        textbook step steps viterbi sequence argmax back start closes triangle
        """),
)
"""They may stand in a remark that a verb, a bracket or a comma sets off."""

DOUBTS = word_set("""
    not no non never neither nor or either maybe perhaps if but except excluding without complement
    than least wrong minus reverse reversed backward backwards rest other others last excluded
    blocked closed columns unnormalised unnormalized
""")
"""After one of these in a label, the value is not the answer, or not the only one."""

SECOND_THOUGHTS = word_set("""
    or either maybe perhaps if unless but except however although though otherwise instead actually
    wait oops sorry mean meant rather wrong also too plus reversed opposite depends answer
""")
"""A reason may have any words but these."""

_SHORT_WORDS = word_set("bad had he hi me am ah eh oh ok idk tbd todo dunno help skip blank etc")


def is_english(word: str) -> bool:
    """Whether it is likelier a word than nodes that are run together."""
    return word in KNOWN or word in DOUBTS or word in SECOND_THOUGHTS or word in _SHORT_WORDS
