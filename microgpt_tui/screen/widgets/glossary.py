"""The parts and the matrices of a GPT, in plain words."""

PARTS = {
    "embedding": "A letter becomes a vector: its own row of wte, plus the row of wpe for its place in the word.",
    "residual stream": "The vector x that runs down the spine. Each block reads it, and adds its result to it.",
    "norm": "rmsnorm scales a vector to a steady size, so that no block is swamped or starved.",
    "query, key, value": "What this letter looks for (q), what each letter offers (k), and what it hands over (v).",
    "attention": "The only place where letters meet. A score is query · key. The values are mixed by the shares.",
    "head": "Attention is done several times side by side, each on its own part of q, k and v.",
    "softmax": "Turns any scores into shares that are positive and add up to 1. The largest gets the most.",
    "MLP": "Two matrices with a ReLU between them. It works on one letter at a time, on what that has gathered.",
    "ReLU": "Keeps a positive number, and turns a negative one into 0. A unit above 0 is active.",
    "logits": "A score for each possible next letter. Their softmax is the probabilities.",
    "loss": "The surprise at the letter that really comes next: minus the log of its probability.",
    "gradient": "How much the loss would rise if this number rose by 1. Training moves each weight the other way.",
}
MATRICES = {
    "wte": "a vector for each letter",
    "wpe": "a vector for each place in the word",
    "attn_wq": "makes the query: what this letter looks for",
    "attn_wk": "makes the key: what this letter offers to later ones",
    "attn_wv": "makes the value: what it hands over when looked at",
    "attn_wo": "blends the heads' results into one vector",
    "mlp_fc1": "widens the vector into the MLP's units",
    "mlp_fc2": "brings the active units back to the stream's width",
    "router": "scores the experts, of which the best are used",
    "fc1": "widens the vector into the hidden units",
    "fc2": "brings the active units back to the stream's width",
    "lm_head": "scores each letter as the next one",
}


def meaning_of(matrix: str) -> str:
    """Return what a matrix is for, or an empty text for one that no built-in model has."""
    return MATRICES.get(matrix.rpartition(".")[2], "")
