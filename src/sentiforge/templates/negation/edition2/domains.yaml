# What edition 2 changes in ../domains.yaml. `part` lists second aspects of a group's nouns, and
# `fact` what one may deny of them without praise or blame.

# For each group that is already there, in its order.
extend:
  devices:
    - {part: [warranty, manual, design], fact: [blue, black, grey, in the study]}
    - {part: [display, battery], fact: [white, round, on the left]}
  restaurants:
    - {part: [portion, presentation], fact: [for table nine, on the tray, my sister's]}
    - {part: [menu, atmosphere], fact: [on the corner, Greek, in Lisbon]}
  hotels:
    - {part: [decor, view], fact: [painted yellow, on the north side]}
    - {part: [cover, design], fact: [blue, beige, by the window]}
  films:
    - {part: [soundtrack, cast], fact: [set in Paris, about farming, in Swedish]}
  services:
    - {part: [website, price], fact: [based in Madrid, named after its founder]}
  software:
    - {part: [help page, design], fact: [written in Python, from Finland]}
  transport:
    - {part: [price, design], fact: [red, green, heading north]}
  people:
    - {part: [venue], fact: [from Chicago, called Daniel, wearing glasses]}

add:
  kitchen:
    - nouns: [kettle, toaster, blender, microwave, dishwasher, freezer, oven, juicer, fridge, mixer]
      positive: [reliable, efficient, durable, handy, well made]
      negative: [noisy, defective, leaky, flimsy, temperamental]
      part: [warranty, plug, manual]
      fact: [white, silver, beside the window, in the pantry]
    - nouns: [saucepan, skillet, wok, colander, grater, ladle, whisk, teapot, casserole dish, corkscrew]
      positive: [sturdy, practical, durable, well designed]
      negative: [rusty, shoddy, awkward, flimsy]
      part: [handle, finish]
      fact: [copper, on the top shelf, in the left cupboard]
  clothing:
    - nouns: [jacket, coat, sweater, shirt, dress, skirt, cardigan, blazer, hoodie, waistcoat, blouse, raincoat]
      positive: [comfortable, stylish, flattering, elegant, attractive]
      negative: [itchy, frumpy, scratchy, ugly, tacky]
      part: [fabric, fit, collar]
      fact: [green, striped, navy, checked, in the wardrobe]
    - nouns: [backpack, suitcase, wallet, handbag, briefcase, satchel, purse, holdall, umbrella, belt]
      positive: [durable, practical, smart, well made]
      negative: [tatty, flimsy, hideous, shoddy]
      part: [design, material]
      fact: [brown, black, mine, in the hallway]
  furniture:
    - nouns: [armchair, recliner, stool, bench, couch, futon, hammock, deckchair]
      positive: [comfortable, sturdy, supportive, stylish]
      negative: [wobbly, creaky, ugly, rickety]
      part: [frame, cushion]
      fact: [grey, beige, on the balcony, in the attic]
    - nouns: [desk, bookcase, cabinet, dresser, sideboard, table, crib, nightstand]
      positive: [solid, stable, handsome, practical]
      negative: [wobbly, lopsided, flimsy, unsightly]
      part: [varnish, finish]
      fact: [oak, pine, walnut, upstairs, in the study]
  tools:
    - nouns: [drill, wrench, hammer, chisel, sander, screwdriver, jigsaw, clamp, ladder, spanner, mallet]
      positive: [dependable, robust, safe, effective, handy]
      negative: [hazardous, defective, cumbersome, flimsy]
      part: [grip, guarantee]
      fact: [yellow, orange, in the basement, my uncle's]
  garden:
    - nouns: [lawnmower, wheelbarrow, sprinkler, rake, shovel, trowel, strimmer, barbecue, greenhouse]
      positive: [sturdy, practical, durable, reliable]
      negative: [rusty, rickety, shoddy, defective]
      part: [design, warranty]
      fact: [red, behind the shed, near the fence, my cousin's]
    - nouns: [bouquet, wreath, orchid, fern, shrub, hedge, lawn, flowerbed, rosebush]
      positive: [healthy, pretty, attractive, beautiful]
      negative: [sickly, scraggly, withered, ugly]
      part: [colour, shape]
      fact: [by the gate, visible from the kitchen, next to the porch]
  books:
    - nouns: [novel, memoir, biography, chapter, anthology, essay, poem, story, novella, trilogy, fable]
      positive: [engaging, readable, original, insightful, compelling, memorable]
      negative: [tiresome, pretentious, rambling, trite, turgid]
      part: [opening, title, ending]
      fact: [in Spanish, set in Portugal, about sailing, from the nineties]
    - nouns: [textbook, cookbook, guidebook, dictionary, handbook, encyclopedia, tutorial, brochure]
      positive: [informative, accurate, helpful, thorough, clear]
      negative: [misleading, outdated, muddled, confusing]
      part: [index, layout]
      fact: [in German, written for teenagers, from Canada]
  music:
    - nouns: [album, song, ballad, melody, soundtrack, concert, chorus, remix, symphony, anthem, recital, duet]
      positive: [catchy, enjoyable, memorable, inspiring, moving]
      negative: [grating, monotonous, dreary, irritating, forgettable]
      part: [production, arrangement]
      fact: [in French, from the seventies, in a minor key]
    - nouns: [guitar, piano, violin, cello, trumpet, flute, clarinet, ukulele, banjo, saxophone, harmonica]
      positive: [well made, reliable, playable, responsive]
      negative: [tinny, shoddy, defective, dreadful]
      part: [tone, case]
      fact: [Japanese, my brother's, in the spare bedroom]
  games:
    - nouns: [game, puzzle, quiz, campaign, mission, quest, simulator, crossword, expansion, platformer]
      positive: [fun, rewarding, absorbing, entertaining, imaginative]
      negative: [repetitive, frustrating, tedious, infuriating]
      part: [concept, design]
      fact: [about pirates, set in space, in Italian]
  education:
    - nouns: [course, lecture, seminar, workshop, lesson, webinar, syllabus, presentation, curriculum, briefing]
      positive: [informative, stimulating, worthwhile, well organised, useful]
      negative: [superficial, confusing, boring, chaotic, muddled]
      part: [structure, handout]
      fact: [about geology, in Dutch, about astronomy, for undergraduates]
  health:
    - nouns: [hospital, pharmacy, surgery, dental practice, laboratory, nursing home, ward, care centre]
      positive: [clean, efficient, welcoming, professional, hygienic]
      negative: [grimy, chaotic, overcrowded, appalling]
      part: [reception, atmosphere]
      fact: [in Leeds, north of the river, opposite the library]
    - nouns: [shampoo, moisturiser, lotion, cleanser, ointment, conditioner, sunscreen, deodorant, balm, serum]
      positive: [effective, soothing, gentle, pleasant]
      negative: [irritating, greasy, smelly, harsh]
      part: [scent, texture]
      fact: [pink, sold in tubes, lavender, in the drawer]
  sport:
    - nouns: [treadmill, racket, helmet, kayak, skateboard, surfboard, tent, snowboard, canoe, paddle, trampoline]
      positive: [sturdy, safe, durable, dependable]
      negative: [dangerous, flimsy, defective, cumbersome]
      part: [design, material]
      fact: [purple, blue, turquoise, in the loft]
    - nouns: [gym, pool, stadium, rink, arena, sauna, playground, clubhouse, spa]
      positive: [clean, welcoming, well equipped, pleasant, safe]
      negative: [grubby, smelly, dilapidated, overcrowded]
      part: [entrance, cafeteria]
      fact: [near the station, in Glasgow, on the east side]
  travel:
    - nouns: [tour, cruise, excursion, safari, holiday, trip, hike, voyage, festival, getaway]
      positive: [enjoyable, relaxing, worthwhile, memorable, well organised]
      negative: [stressful, miserable, overpriced, chaotic]
      part: [itinerary, schedule]
      fact: [in September, in Norway, in autumn, in Kenya]
    - nouns: [museum, gallery, castle, aquarium, zoo, exhibition, cathedral, palace, planetarium, monument]
      positive: [interesting, attractive, charming, inspiring]
      negative: [drab, underwhelming, neglected, overrated]
      part: [gift shop, signage]
      fact: [in Vienna, beside the harbour, west of the bridge]
    - nouns: [beach, park, campsite, village, resort, promenade, square, marina, trail, neighbourhood]
      positive: [peaceful, picturesque, safe, clean, inviting]
      negative: [polluted, bleak, squalid, depressing]
      part: [view, atmosphere]
      fact: [in Wales, south of the lake, on the island]
  drinks:
    - nouns: [coffee, latte, smoothie, cocktail, milkshake, lemonade, cappuccino, cider, beer, wine, lager]
      positive: [tasty, refreshing, enjoyable, satisfying]
      negative: [watery, foul, insipid, nasty, rancid]
      part: [aroma, aftertaste]
      fact: [from Brazil, for my colleague, on the tray]
  bakery:
    - nouns: [croissant, muffin, bagel, cake, doughnut, scone, brownie, biscuit, pancake, waffle, baguette, tart, pastry]
      positive: [fresh, tasty, appetising, satisfying]
      negative: [stale, soggy, mouldy, rubbery, bland]
      part: [texture, flavour]
      fact: [round, triangular, for Saturday, in the basket]
  shops:
    - nouns: [supermarket, bookshop, boutique, bakery, market, mall, kiosk, salon, delicatessen, showroom]
      positive: [welcoming, tidy, well stocked, convenient, affordable]
      negative: [messy, dingy, overpriced, grotty]
      part: [selection, checkout]
      fact: [on the corner, in Dublin, next to the church]
  family:
    - nouns: [pram, pushchair, cot, highchair, playpen, tricycle, rattle, jungle gym]
      positive: [safe, sturdy, practical, adorable]
      negative: [hazardous, wobbly, tacky, shoddy]
      part: [packaging, design]
      fact: [lilac, my nephew's, in the nursery]
  jewellery:
    - nouns: [necklace, bracelet, brooch, pendant, ring, locket, bangle, tiara]
      positive: [elegant, graceful, tasteful, classy]
      negative: [gaudy, tarnished, vulgar, garish]
      part: [engraving, box]
      fact: [oval, my grandmother's, my aunt's]
  housing:
    - nouns: [flat, cottage, bungalow, studio, villa, townhouse, chalet, penthouse, farmhouse, dormitory]
      positive: [spacious, cosy, comfortable, homely, attractive]
      negative: [damp, draughty, gloomy, musty, poky]
      part: [location, decor]
      fact: [in Bristol, on the hill, built of brick, facing east]
  finance:
    - nouns: [mortgage, loan, pension plan, subscription, contract, tariff, policy, membership, lease, savings account]
      positive: [fair, affordable, reasonable, transparent, competitive]
      negative: [extortionate, exploitative, misleading, overpriced]
      part: [wording, paperwork]
      fact: [in euros, in my name, dated January]
  work:
    - nouns: [report, proposal, summary, forecast, translation, estimate, diagram, chart, survey, article]
      positive: [accurate, clear, convincing, thorough, coherent]
      negative: [sloppy, misleading, garbled, vague, amateurish]
      part: [format, introduction]
      fact: [about Belgium, from October, in the blue folder]
  art:
    - nouns: [painting, sculpture, mural, portrait, photograph, poster, sketch, mosaic, logo, tapestry, illustration]
      positive: [beautiful, original, imaginative, tasteful, appealing]
      negative: [garish, crude, hideous, gaudy]
      part: [composition, palette]
      fact: [from Mexico, rectangular, in the corridor]
  people:
    - nouns: [plumber, electrician, carpenter, decorator, builder, gardener, locksmith, tailor, barber, courier, roofer]
      person: true
      positive: [skilful, punctual, reliable, conscientious, courteous, competent]
      negative: [negligent, surly, clumsy, slapdash, rude]
      part: [quote, workmanship]
      fact: [from Manchester, called Peter, wearing a cap]
    - nouns: [nurse, dentist, lawyer, accountant, tutor, coach, landlord, librarian, pharmacist, vet, consultant, architect]
      person: true
      positive: [kind, considerate, knowledgeable, professional, attentive, trustworthy]
      negative: [dismissive, condescending, hostile, patronising, grumpy]
      part: [fee, office]
      fact: [from Toronto, called Maria, related to me]
