//! Usva's effect language, GPU simulation and the API that an engine embeds.
