# The design of Naldi and Petroni 2023: their eight R tools on negated sentences.
# The sentences are ours, in their patterns and under their labels, so the scores differ from theirs.
# Change `subset` to `core` for the benchmark's 26 phenomena, with as many positive as negative.
#
#   Rscript -e 'install.packages(c("sentimentr", "syuzhet", "SentimentAnalysis", "SnowballC",
#                                  "meanr", "vader", "RSentiment"))'
#   sentiforge study studies/negation.yaml --out negation
#
# Our tests run the real sentimentr and syuzhet, but not the other packages.

title: Sentiment tools under negation

releases:
  Negation: {build: negation}

systems:
  sentimentR:
    model: r:sentimentr
    <<: &tool {group: R packages, where: &sentences {subset: paper}}
  syuzhet: {<<: *tool, model: "r:syuzhet/syuzhet"}
  syuzhet (AFINN): {<<: *tool, model: "r:syuzhet/afinn"}
  syuzhet (Bing): {<<: *tool, model: "r:syuzhet/bing"}
  SentimentAnalysis: {<<: *tool, model: "r:SentimentAnalysis"}
  meanr: {<<: *tool, model: "r:meanr"}
  VADER: {<<: *tool, model: "r:vader"}
  RSentiment: {<<: *tool, model: "r:RSentiment"}

  Constant: {model: "baseline:constant", group: Floors, where: *sentences}
