"""The figures of Yüce Tok (2016), chapter 4.

Its times are seconds for 1,000 runs, to three decimals, so their digits are microseconds for one.
Tables 4.2 and 4.11 lack the rows whose digits could not be read.
"""

from typing import NamedTuple

from ringmill.bench.papers.model import ABSENT


class Published(NamedTuple):
    name: str
    columns: tuple[int, ...] | tuple[str, ...]
    unit: str
    rows: dict[str, tuple[float, ...]]


# Table 4.3's n and dr, but for ees653ep1, whose dr it misprints as 134.
SETS = {
    "ees401ep1": (401, 113),
    "ees541ep1": (541, 49),
    "ees659ep1": (659, 38),
    "ees449ep1": (449, 134),
    "ees613ep1": (613, 55),
    "ees761ep1": (761, 42),
    "ees653ep1": (653, 194),
    "ees887ep1": (887, 81),
    "ees1087ep1": (1087, 63),
    "ees853ep1": (853, 268),
    "ees1171ep1": (1171, 106),
    "ees1499ep1": (1499, 79),
}
CROSSOVER = 340  # Remark 14: the weight up to which sparse products beat the NTT, at n = 512

_THREE, _FOUR = (1024, 2048, 4096), (1024, 2048, 4096, 8192)
_SIX = 256, 512, *_FOUR

# fmt: off
TABLE_4_2 = Published("Table 4.2", _FOUR, "us", {
    "CPU, schoolbook": (14_856, 58_918, 238_165, 967_287),
})
TABLE_4_4 = Published("Table 4.4", tuple(SETS), "us", {
    "CPU, schoolbook":
        (2863, 5140, 7614, 3587, 6612, 10_158, 7467, 13_845, 20_776, 12_679, 24_149, 39_739),
    "CPU, sparse": (274, 217, 196, 373, 253, 246, 584, 506, 475, 1199, 787, 794),
    "CPU, sliding window": (177, 162, 181, 215, 197, 221, 316, 353, 418, 648, 573, 645),
})
TABLE_4_5 = Published("Table 4.5", ("ees401ep1", "ees449ep1", "ees653ep1", "ees853ep1"), "us", {
    "GPU, sliding window": (179, 233, 350, 749),
    "GPU, sparse": (265, 384, 621, 1678),
    "GPU, interleaved Montgomery": (829, 1401, 1986, 3037),
    "GPU, Montgomery": (1142, 1768, 2502, 3755),
})
FIGURE_4_3 = Published("Figure 4.3", tuple(SETS), "op/s", {
    "GPU, interleaved Montgomery": (12_156, *[ABSENT] * 11),
    "GPU, Montgomery": (9391, *[ABSENT] * 11),
})
TABLE_4_6 = Published("Table 4.6", _FOUR, "us", {
    "CPU, schoolbook": (15_148, 60_419, 242_856, 973_655),
    "CPU, NTT": (860, 1884, 3882, 8383),
    "GPU, schoolbook": (3254, 5821, 21_129, 82_627),
    "GPU, NTT": (6851, 14_343, 3983, 118_326),
    "GPU, cuFFT": (1318, 2240, 2204, 3512),
})
TABLE_4_7 = Published("Table 4.7", _FOUR, "us", {
    "CPU, schoolbook": (65_820, 273_466, 1_191_049, 5_949_218),
    "CPU, NTT": (4285, 9263, 20_057, 55_036),
    "GPU, schoolbook": (12_571, 24_564, 104_152, 482_399),
    "GPU, NTT": (29_016, 65_104, 166_621, 485_218),
    "GPU, cuFFT": (5846, 9919, 18_258, 25_685),
})
TABLE_4_8 = Published("Table 4.8", _FOUR, "us", {
    "CPU, schoolbook": (31_048, 126_125, 504_425, 2_000_192),
    "CPU, NTT": (1978, 4245, 8688, 18_265),
    "GPU, schoolbook": (5870, 14_413, 39_295, 168_217),
    "GPU, NTT": (14_831, 28_021, 13_381, 38_976),
    "GPU, cuFFT": (2914, 4290, 6539, 8892),
})
TABLE_4_9 = Published("Table 4.9", _THREE, "op/s", {
    "GPU, schoolbook": (9478, 5897, 2515),
    "GPU, cuFFT": (27_650, 15_308, 7691),
    "GPU, Montgomery": (9659, 6034, 2671),
    "GPU, interleaved Montgomery": (8074, 4965, 2153),
})
TABLE_4_10 = Published("Table 4.10", _THREE, "us", {
    "GPU, schoolbook": (4508, 4786, 5079),
    "GPU, cuFFT": (62, 131, 291),
    "CPU, sparse": (35, 72, 156),
    "CPU, sliding window": (37, 81, 193),
})
TABLE_4_11 = Published("Table 4.11", _THREE, "us", {
    "GPU, schoolbook": (12_571, 24_564, 104_152),
    "GPU, cuFFT": (5846, 9919, 18_258),
})
TABLE_4_12 = Published("Table 4.12", _THREE, "us", {
    "GPU, schoolbook": (5870, 14_413, 39_295),
    "GPU, cuFFT": (2914, 4290, 6539),
    "CPU, sparse": (1321, 2665, 5593),
    "CPU, sliding window": (1369, 2842, 5741),
})
TABLE_4_13 = Published("Table 4.13", _SIX, "cycles", {
    "CPU, NTT": (11_475, 24_524, 54_407, 125_332, 274_217, 719_816),
    "GPU, NTT": (16_589, 32_569, 72_713, 231_960, 689_075, 1_860_731),
    "GPU, cuFFT": (13_970, 26_885, 61_089, 134_909, 245_964, 450_917),
    "sparse": (14_684, 29_163, 75_942, 167_857, 331_857, 799_078),
})
TABLE_4_14 = Published("Table 4.14", _SIX, "cycles", {
    "CPU, NTT": (73_866, 158_703, 325_530, 702_773, 1_534_303, 3_808_258),
    "GPU, NTT": (102_804, 234_901, 472_159, 1_850_947, 4_975_280, 19_548_904),
    "GPU, cuFFT": (92_816, 206_719, 359_664, 726_804, 1_371_674, 2_561_705),
    "sparse": (97_085, 219_485, 405_977, 857_904, 1_964_071, 5_081_130),
})
TABLE_4_15 = Published("Table 4.15", _SIX, "cycles", {
    "CPU, NTT": (40_746, 82_331, 171_857, 366_431, 815_838, 1_971_789),
    "GPU, NTT": (58_015, 114_089, 295_402, 856_910, 2_142_230, 1_097_502),
    "GPU, cuFFT": (53_618, 90_526, 201_976, 424_451, 707_590, 1_239_700),
    "sparse": (56_419, 99_217, 218_006, 480_731, 824_003, 2_698_207),
})
# fmt: on
