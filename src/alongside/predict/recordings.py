"""Public recordings that exist in several copies, some in other coordinates or on another clock.

A whole copy (ETH/UCY's text form, obsmat, .vsp or TrajNet++) is known by its numbers of people and points.
A part of the text form, or of seq_eth, is known by the smallest of its `provenance.stretches`, 32 bits each.
For eth, those are of the text form at 25 frames a second, of seq_eth, and of the text form at 15.
"""

RECORDINGS: dict[str, tuple[set[tuple[int, int]], str]] = {
    "eth": (
        {(360, 5492), (360, 8908)},
        "86d09c166bb7a401c7550fe894cb5dc8fe7ddf009e9ab32bb7b7cccd57ccf6b73599ca167e508dd3d508542fa7a92e8e"
        "60049e44d3b253b8bac5a96dfe8e1462968d304eaaab2b168df3236fc140fd3819bf0ab4f3ecb4e52ddcd6243fd5cc90"
        "aae74e0870484f1edb56d63ba81cb8525b070cacdb1f1f7e92f7ac2d850e297291059014d275b07d553e799d8255cc21",
    ),
    "hotel": (
        {(263, 4621), (389, 6543), (390, 6544)},
        "8f6d94e86d7263a8d1865715e5b0e07aa12dcba949c5de93dcdfc51cd23bd78224c7bf1032f4d8bc38f0b73c8a6f3fa8",
    ),
    "zara1": (
        {(148, 4965), (148, 5024), (148, 5153)},
        "92b2bcf98407cc7db716c8b4a84fac6c90d616b8b4f0d6d24c0dca0fd401282ae3402faff00b670d519536058f007980",
    ),
    "zara2": (
        {(204, 9531), (204, 9537), (204, 9722)},
        "05fb3a1c6a2286abacc9b7c0a892e39aa4ff67daf70893bf34a3c732b7660110e4f623efb25475b4ad2efa6ef848a9eb",
    ),
    "zara3": (
        {(137, 4889), (137, 5005)},
        "d217fa0c8c59d48bd01e40bcc6595b7534a5fb81cfbf97b8916aeaa5a7aa8767c8fd81830ab6c466212d1ccca6896b07",
    ),
    "students1": (
        {(415, 21477), (415, 21813)},
        "8b8aed86e296af39f8982d9ea7d4744d35feb0b4483f5fd444ef378c692f6996158b111956dfd66308811e4c39a06ec6",
    ),
    "students3": (
        {(428, 21846), (434, 17583), (434, 17953)},
        "0d731f6ebd52352d93d602a511e1b6de8b766560dca98d3144b3f8125b64ebbaf19118238b3b68e235c694197b5269d1",
    ),
    "uni_examples": (
        {(118, 2633), (118, 2747)},
        "8d47c63713c2107c42341635c92bff8606ff6ccfe59a50eae832e3038c68f43fae1a5fec8f0fb43d03d50c5fe882132f",
    ),
}
