# Sentiment word lists. `control` is the plain affirmative sentence for a word of the list.
# A list without `words` takes the adjectives that the noun's group has in domains.yaml.

lists:
  good: {polarity: positive, tag: JJ, control: &plain "{the} {noun} is {word}."}
  bad: {polarity: negative, tag: JJ, control: *plain}
  un: {polarity: positive, tag: JJ, control: *plain}
  im: {polarity: positive, tag: JJ, control: *plain}
  in: {polarity: positive, tag: JJ, control: *plain}
  dis: {polarity: positive, tag: JJ, control: *plain}
  superb: {polarity: positive, tag: JJ, control: *plain, words: [outstanding, superb, magnificent, marvellous]}
  better: {polarity: positive, tag: JJ, control: &compared "{the} {noun} is {word} than the rest.", words: [better]}
  worse: {polarity: negative, tag: JJ, control: *compared, words: [worse]}
  like: {polarity: positive, tag: VB, control: &felt "I {word} {the} {noun}.", words: [like]}
  recommend: {polarity: positive, tag: VB, control: *felt, words: [like, recommend]}
  love: {polarity: positive, tag: VB, control: *felt, words: [love, adore]}
  hate: {polarity: negative, tag: VB, control: *felt, words: [hate, detest, loathe]}
  impress: {polarity: positive, tag: VB, control: &caused "{the} {noun} {word.s} me.", words: [impress, delight]}
  disappoint: {polarity: negative, tag: VB, control: *caused, words: [disappoint]}
  merit: {polarity: positive, tag: NN, control: &owned "{the} {noun} has real {word}.", words: [merit, value]}
  worth: {polarity: positive, tag: NN, control: *owned, words: [worth]}
  flaw: {polarity: negative, tag: NN, control: &many "{the} {noun} has many {word.s}.", words: [flaw, fault, weakness, shortcoming]}
  fault: {polarity: negative, tag: NN, control: *many, words: [flaw, fault]}
  complaint: {polarity: negative, tag: NN, control: &held "I have many {word.s} about {the} {noun}.", words: [complaint, gripe]}
  regret: {polarity: negative, tag: NN, control: *held, words: [regret]}

# The positive adjectives that each prefix turns into a clearly negative one.
prefixes:
  un:
    [
      appealing, appetising, attractive, comfortable, convincing, friendly, helpful, imaginative,
      impressive, inspiring, intuitive, inviting, original, pleasant, professional, reliable,
      responsive, safe, stable, tidy, trustworthy,
    ]
  im: [polite, practical, precise]
  in: [accurate, attentive, competent, convenient, efficient]
  dis: [agreeable, courteous, honest, organised, respectful]

# Adjectives that suit any noun, added to every group of domains.yaml.
any_noun:
  positive: [good, impressive]
  negative: [bad, disappointing]
