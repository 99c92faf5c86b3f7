# Model-written wording of the synthetic restaurant reviews. Any edit changes the demo's fingerprint.
# Only an opinion carries sentiment, and only an aspect names something that could be judged:
# every other word must stay neutral, or the labels stop being true by construction.

# Relative weights.
opinions_per_review: {1: 30, 2: 36, 3: 23, 4: 11}
moods: {positive: 52, negative: 31, neutral: 17}

# Each clause must read well with every aspect and every opinion.
clauses:
  - the {aspect} {was} {opinion}
  - the {aspect} {is} {opinion}
  - the {aspect} here {is} {opinion}
  - the {aspect} {was} {opinion} this time
  - the {aspect} turned out to be {opinion}
  - the {aspect} struck me as {opinion}
  - I found the {aspect} {opinion}
  - we found the {aspect} {opinion}
  - I thought the {aspect} {was} {opinion}
  - we agreed that the {aspect} {was} {opinion}
  - I would call the {aspect} {opinion}
  - I would describe the {aspect} as {opinion}

# The first sentence may start with one of these.
openers:
  - For what it is worth,
  - Speaking as a local,
  - After three visits, I can say that
  - For the record,
  - In case you are wondering,
  - From what I remember,
  - If you ask me,

# Between two clauses of one sentence. `contrast` joins praise and blame, `plain` all else.
joins:
  plain: [", and", ";"]
  contrast: [", but", ", although", ", whereas"]

# A group's opinions fit each of its aspects.
categories:
  food:
    weight: 34
    groups:
      - singular: [steak, roast chicken, lamb, pork belly, duck, brisket, salmon]
        plural: [ribs, meatballs, scallops]
        positive: [tender, juicy, perfectly cooked, delicious, succulent, superb]
        neutral: [average, ordinary, neither good nor bad, middle-of-the-road]
        negative: [dry, overcooked, rubbery, tasteless, burnt, inedible]
      - singular: [soup, curry, risotto, pasta, ramen, pizza, paella, food]
        plural: [noodles, dumplings, tacos]
        positive: [delicious, full of flavour, tasty, excellent, beautifully seasoned, outstanding]
        neutral: [average, fairly standard, neither good nor bad, so-so]
        negative: [bland, too salty, greasy, lukewarm, awful, disappointing]
      - singular: [cheesecake, apple pie, tiramisu, lemon tart]
        plural: [brownies, pancakes, desserts]
        positive: [heavenly, delightful, scrumptious, wonderful, irresistible]
        neutral: [average, ordinary, neither good nor bad]
        negative: [stale, far too sweet, soggy, stodgy, dreadful]
  service:
    weight: 23
    groups:
      - singular: [waiter, waitress, host, manager, cashier]
        plural: [staff, servers]
        positive: [friendly, attentive, helpful, welcoming, charming, courteous]
        neutral: [average, neither friendly nor unfriendly, neither good nor bad]
        negative: [rude, dismissive, careless, unhelpful, arrogant, impatient]
      - singular: [service, table service, counter service]
        positive: [prompt, efficient, impeccable, attentive, first-rate]
        neutral: [average, fairly standard, middle-of-the-road, so-so]
        negative: [painfully slow, chaotic, sloppy, terrible, disorganised]
  price:
    weight: 13
    groups:
      - singular: [bill, cover charge, corkage fee, pricing]
        plural: [prices, lunch prices, weekend prices]
        positive: [very reasonable, pleasantly low, affordable, more than fair, refreshingly modest]
        neutral: [average, typical, neither high nor low, fairly standard]
        negative: [outrageous, far too high, steep, excessive, unreasonable]
  ambience:
    weight: 14
    groups:
      - singular: [dining room, terrace, courtyard, interior, atmosphere, decor]
        positive: [cosy, lovely, inviting, elegant, charming, relaxing]
        neutral: [ordinary, average, neither pleasant nor unpleasant]
        negative: [gloomy, dreary, depressing, tacky, unpleasant, soulless]
      - singular: [music, playlist, lighting]
        positive: [soothing, well chosen, pleasant, just right]
        neutral: [ordinary, fairly standard, neither good nor bad]
        negative: [irritating, harsh, distracting, unbearable]
      - plural: [chairs, booths, benches]
        positive: [comfortable, stylish, wonderfully soft]
        neutral: [ordinary, fairly standard]
        negative: [uncomfortable, wobbly, shabby, filthy]
  drinks:
    weight: 11
    groups:
      - singular: [coffee, espresso, green tea, hot chocolate]
        positive: [excellent, wonderfully rich, fragrant, delicious]
        neutral: [average, ordinary, so-so]
        negative: [watery, too bitter, lukewarm, undrinkable]
      - singular: [house wine, beer, cider, lemonade, sangria]
        plural: [cocktails, margaritas]
        positive: [refreshing, superb, well balanced, perfectly chilled, fantastic]
        neutral: [average, fairly standard, neither good nor bad]
        negative: [watered down, too sour, undrinkable, horrible, disappointing]
  location:
    weight: 5
    groups:
      - singular: [location]
        positive: [convenient, ideal, easy to reach, perfect, handy]
        neutral: [average, neither convenient nor inconvenient]
        negative: [inconvenient, hard to reach, awkward, terrible]
      - singular: [neighbourhood, street outside, surrounding area]
        positive: [picturesque, peaceful, beautiful, attractive]
        neutral: [ordinary, typical, neither pleasant nor unpleasant]
        negative: [run-down, unsafe, grim, ugly]
