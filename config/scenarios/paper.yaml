# Agogino & Tumer 2006, section 4.2. The world's defaults are the paper's already.
learner: paper
