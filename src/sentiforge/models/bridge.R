# Usage: Rscript bridge.R PACKAGE METHOD OUTPUT [INPUT]
# INPUT holds a count, each text's size in bytes (32-bit, little-endian), then the UTF-8 texts.
# OUTPUT gets one score a line, or without INPUT the package's version (nothing if it is missing).
# Files carry both ways because some packages print as they work.
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
method <- arguments[2]
output <- arguments[3]

if (length(arguments) == 3) {
  installed <- nzchar(system.file(package = package))
  writeLines(if (installed) as.character(utils::packageVersion(package)) else "", output)
  quit(save = "no")
}

for (locale in c("C.UTF-8", "en_US.UTF-8")) {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
}
suppressPackageStartupMessages(library(package, character.only = TRUE))

input <- file(arguments[4], "rb")
read_integers <- function(n) readBin(input, "integer", n, size = 4, endian = "little")
sizes <- read_integers(read_integers(1))
texts <- vapply(sizes, function(size) rawToChar(readBin(input, "raw", size)), "")
close(input)
Encoding(texts) <- "UTF-8"

score_all <- switch(package,
  syuzhet = function(x) syuzhet::get_sentiment(x, method = method),
  sentimentr = function(x) {
    rows <- sentimentr::sentiment_by(sentimentr::get_sentences(x))
    rows$ave_sentiment[match(seq_along(x), rows$element_id)]
  },
  meanr = function(x) meanr::score(x)$score,
  vader = function(x) vader::vader_df(x)$compound,
  SentimentAnalysis = function(x) SentimentAnalysis::analyzeSentiment(x)$SentimentQDAP,
  RSentiment = function(x) {
    score <- RSentiment::calculate_score(x)
    replace(score, score == 99, NA) # 99 flags a question
  }
)

score_checked <- function(x) {
  scores <- score_all(x)
  scores <- as.numeric(if (is.factor(scores)) as.character(scores) else scores)
  if (length(scores) != length(x)) stop("the package gave a wrong number of scores")
  scores
}

score_singly <- function(...) {
  results <- lapply(texts, function(text) tryCatch(score_checked(text), error = identity))
  vapply(results, function(result) {
    if (is.numeric(result)) return(sprintf("%.17g", result))
    paste("!", gsub("[\r\n]+", " ", conditionMessage(result), useBytes = TRUE))
  }, "")
}

# RSentiment can reorder a vector of texts, so it never sees more than one.
lines <- if (package == "RSentiment") {
  score_singly()
} else {
  tryCatch(sprintf("%.17g", score_checked(texts)), error = score_singly)
}
writeLines(lines, output, useBytes = TRUE)
