# The design of Naldi and Petroni 2023: their eight R tools on negated sentences.
# The sentences are ours, in their patterns and under their labels, so the scores differ from theirs.
# As in the paper, most are negative. `subset: core` gives a balanced set of 26 phenomena.
#
#   Rscript -e 'install.packages(c("sentimentr", "syuzhet", "SentimentAnalysis", "SnowballC",
#                                  "meanr", "vader", "RSentiment"))'
#   sentiforge study studies/negation.yaml --out negation
#
# Our tests run the real sentimentr and syuzhet, but not the other packages.

title: Sentiment tools under negation

releases:
  Negation: {build: negation, where: {subset: paper}}

systems:
  sentimentR: r:sentimentr
  syuzhet: r:syuzhet/syuzhet
  syuzhet (AFINN): r:syuzhet/afinn
  syuzhet (Bing): r:syuzhet/bing
  SentimentAnalysis: r:SentimentAnalysis
  meanr: r:meanr
  VADER: r:vader
  RSentiment: r:RSentiment
