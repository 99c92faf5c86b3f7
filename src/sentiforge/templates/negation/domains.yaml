# Groups of countable nouns, each with the adjectives that suit all of them.

devices:
  - nouns: [phone, laptop, tablet, router, printer, camera, monitor, keyboard, smartwatch, scanner]
    positive: [reliable, sturdy, responsive, practical, efficient, dependable]
    negative: [flimsy, sluggish, faulty, glitchy, awful]
  - nouns: [thermometer, sensor, tracker, timer]
    positive: [accurate, precise, reliable, useful]
    negative: [faulty, erratic, flimsy, terrible]
restaurants:
  - nouns: [pizza, burger, salad, curry, dessert, sandwich, starter, stew, pie, omelette]
    positive: [tasty, appetising, appealing, enjoyable, flavourful]
    negative: [bland, greasy, revolting, awful, disgusting]
  - nouns: [restaurant, bistro, diner, cafe]
    positive: [inviting, pleasant, clean, charming]
    negative: [filthy, dreary, overpriced, terrible]
hotels:
  - nouns: [hotel, room, suite, lobby, bathroom, lounge, cabin, guesthouse, apartment, hostel]
    positive: [comfortable, clean, inviting, tidy, pleasant, attractive]
    negative: [dirty, shabby, dreary, cramped, filthy]
  - nouns: [bed, mattress, pillow, sofa]
    positive: [comfortable, cosy, clean, inviting]
    negative: [lumpy, filthy, shabby, awful]
films:
  - nouns: [film, sequel, thriller, comedy, documentary, remake, episode, script, plot, ending, scene, trailer]
    positive: [entertaining, convincing, original, imaginative, enjoyable, inspiring, engaging]
    negative: [dull, tedious, boring, clumsy, dreadful]
services:
  - nouns: [delivery service, helpline, bank, airline, agency, repair shop, insurer, clinic, garage, removal firm]
    positive: [reliable, efficient, helpful, professional, organised, trustworthy, honest]
    negative: [sloppy, chaotic, awful, shoddy, terrible]
software:
  - nouns: [app, website, plugin, dashboard, browser, installer, search tool, interface, program, spreadsheet tool]
    positive: [intuitive, stable, reliable, convenient, practical, useful]
    negative: [buggy, confusing, clunky, frustrating, sluggish]
transport:
  - nouns: [car, bus, train, van, ferry, scooter, tram, bicycle, taxi, motorbike]
    positive: [reliable, comfortable, safe, practical, convenient]
    negative: [dangerous, shabby, rickety, filthy, terrible]
people:
  - nouns: [waiter, receptionist, manager, driver, guide, doctor, teacher, technician, cashier, host, instructor, mechanic]
    person: true
    positive: [polite, friendly, helpful, courteous, attentive, competent, honest, respectful]
    negative: [rude, lazy, arrogant, sloppy, obnoxious]
