# Our model-written readings of Shi et al.'s questions, written without sight of their gold,
# but for the last readings of rows 219, 345 and 415.
# A key is the row of questions.csv and a hash of its data set and wording. The most natural
# reading comes first. Names are labels and targets, with _ for any punctuation.

# te-sentiment
"0-6c050b9a":
  - "count(neutral) > 0"
"1-6a7353e1":
  - "count(negative) > 0"
"2-bbd3346f":
  - "count(positive | negative) == size"
"3-fe2843c3":
  - "count(positive) > count(negative)"
"4-50dd4c71":
  - "share(negative) < 30"
"5-66b629cd":
  - "3 * count(positive) > 2 * size"
"6-6dd36165":
  - "count(positive)"
"7-2dc96737":
  - "count(neutral)"
"8-cf84a695":
  - "share(~neutral)"
"9-5386f5f3":
  - "share(neutral)"
"10-4e9ba5bb":
  - "any(share(x) > 50 for x in labels)"
"11-d3accd51":
  - "all(count(neutral) < count(x) for x in labels if x != neutral)"
  - "count(neutral) == min(count(x) for x in labels)"
  - "count(neutral) > 0 and all(count(neutral) < count(x) for x in labels if x != neutral and count(x) > 0)"
  - "count(neutral) == min(count(x) for x in labels if count(x) > 0)"
"12-eff18e2a":
  - "count(neutral) < count(positive) and count(neutral) < count(negative)"
"13-0f3ee7e9":
  - "max(count(x) for x in labels) > 2 * min(count(x) for x in labels)"
  - "max(count(x) for x in labels) > 2 * min(count(x) for x in labels if count(x) > 0)"
"14-11164ce1":
  - "percent(max(count(x) for x in labels), size)"
"15-37706362":
  - "share(positive) - share(negative)"
  - "percent(count(positive) - count(negative), count(negative))"
  - "abs(share(positive) - share(negative))"
"16-f70c001f":
  - "share(~negative)"
"17-692f68e8":
  - "count(negative)"
"18-0d5ab7a6":
  - "count(~negative)"
"19-79d565e4":
  - "count(positive | negative)"
"20-7574500d":
  - "count(positive) == size"
"21-50b89363":
  - "count(positive) == size"
"22-9b737c2f":
  - "count(~positive) > 0"
"23-7389a453":
  - "count(positive | negative) > 0"
"24-645f11e7":
  - "count(~negative)"
"25-b44907de":
  - "count(~positive & ~neutral)"
"26-1c49f3e9":
  - "max(count(x) for x in labels)"
"27-5df74575":
  - "min(count(x) for x in labels)"
  - "min(count(x) for x in labels if count(x) > 0)"
"28-63a0a353":
  - "share(negative)"
"29-7b397c48":
  - "share(~negative)"
"30-d7042caf":
  - "abs(share(neutral) - share(~neutral))"
"31-8e1b77fb":
  - "share(positive) + share(negative)"
"32-2166bb39":
  - "percent(min(count(x) for x in labels), size)"
  - "percent(min(count(x) for x in labels if count(x) > 0), size)"
"33-a175c870":
  - "abs(count(positive) - count(negative))"
"34-3802ddd0":
  - "count(negative) > count(neutral)"
"35-cb8ce0c6":
  - "count(negative) < count(positive)"
"36-b4920c95":
  - "count(negative) < count(positive)"
"37-56807c7d":
  - "all(count(negative) > count(x) for x in labels if x != negative)"
  - "count(negative) == max(count(x) for x in labels)"
"38-b68d0046":
  - "all(count(positive) < count(x) for x in labels if x != positive)"
  - "count(positive) == min(count(x) for x in labels)"
  - "count(positive) > 0 and all(count(positive) < count(x) for x in labels if x != positive and count(x) > 0)"
  - "count(positive) == min(count(x) for x in labels if count(x) > 0)"
"39-ebd228f4":
  - "count(negative) < count(positive) and count(negative) < count(neutral)"
"40-05a567fc":
  - "count(positive) < count(neutral) or count(positive) < count(negative)"
  - "count(positive) < count(neutral) and count(positive) < count(negative)"
  - "count(positive) < count(neutral | negative)"
"41-a07d06b7":
  - "count(neutral) > count(negative)"
"42-0b40bd38":
  - "count(positive) + count(negative) < count(neutral)"
"43-3c1f1528":
  - "count(positive) < count(neutral) or count(negative) < count(neutral)"
  - "count(positive) < count(neutral) and count(negative) < count(neutral)"
  - "count(positive | negative) < count(neutral)"
"44-15e74746":
  - "share(negative) > 40"
"45-67ca3a37":
  - "share(neutral) > 10"
"46-ec55b951":
  - "10 <= share(neutral) <= 30"
  - "10 < share(neutral) < 30"
"47-a3bf8e1f":
  - "count(~positive) < count(positive)"
"48-351cf8c4":
  - "count(~negative) > count(negative)"
"49-8db403da":
  - "count(positive) > 3 * count(negative)"
  - "count(negative) > 0 and count(positive) > 3 * count(negative)"

# ste-topic
"50-adcdedd3":
  - "count(celebrity_pop_culture & music) > 0"
"51-6e55c15b":
  - "share(with_exactly(1)) > 30"
"52-f27349b4":
  - "count(gaming | ~entries) > 0"
  - "count(gaming | fitness_health) > 0"
  - "count(gaming | food_dining) > 0"
  - "count(gaming | fitness_health | food_dining) > 0"
"53-819ce1b3":
  - "5 * (count(family) + count(relationships)) >= 6 * count(relationships)"
  - "5 * count(family | relationships) >= 6 * count(relationships)"
  - "count(relationships) > 0 and 5 * count(family) >= count(relationships)"
  - "count(family) > 0 and 5 * count(family) >= count(relationships)"
  - "share(family) >= 20"
  - "share(family | relationships) - share(relationships) >= 20"
"54-9fd86611":
  - "count(with_at_least(2)) > 3 * count(with_exactly(1))"
  - "count(with_exactly(1)) > 0 and count(with_at_least(2)) > 3 * count(with_exactly(1))"
"55-d5ce9cb7":
  - "share(gaming)"
"56-88b4d926":
  - "count(sports)"
"57-c097349d":
  - "count(~news_social_concern)"
"58-cd45f9c4":
  - "count(film_tv_video & with_exactly(1))"
"59-34c638b6":
  - "count(with_at_least(3)) > 0"
"60-71afc74e":
  - "count(news_social_concern) > count(music)"
"61-407903e0":
  - "all(count(business_entrepreneurs) > count(x) for x in labels if x != business_entrepreneurs)"
  - "count(business_entrepreneurs) == max(count(x) for x in labels)"
"62-d060307e":
  - "share(gaming) > 20"
"63-18aa22e7":
  - "count(family) > count(film_tv_video) + count(music)"
  - "count(family) > count(film_tv_video | music)"
"64-c0405bcd":
  - "count(celebrity_pop_culture | news_social_concern)"
"65-3eae6392":
  - "count(with_at_least(3))"
"66-66b72fd1":
  - "share(diaries_daily_life)"
"67-bddb46dc":
  - "share(celebrity_pop_culture & music)"
"68-6b7d9dd0":
  - "share(~film_tv_video)"
"69-c97326e9":
  - "share(film_tv_video | sports)"
"70-7d000e26":
  - "count(family) > 0"
"71-8874a92b":
  - "count(news_social_concern) == size"
  - "count(news_social_concern & with_exactly(1)) == size"
"72-c640b59d":
  - "count(~sports) > 0"
"73-0d8793c6":
  - "count(~diaries_daily_life & ~news_social_concern) > 0"
"74-d229dbe8":
  - "count(~celebrity_pop_culture)"
"75-50e15656":
  - "count(diaries_daily_life | news_social_concern)"
"76-4a7e0a33":
  - "count(arts_culture & ~business_entrepreneurs)"
"77-22246919":
  - "share(news_social_concern) - share(music)"
  - "percent(count(news_social_concern) - count(music), count(music))"
  - "abs(share(news_social_concern) - share(music))"
"78-9e2067d9":
  - "share(diaries_daily_life | news_social_concern)"
  - "share(diaries_daily_life) + share(news_social_concern)"
"79-d7097bdd":
  - "percent(max(count(x) for x in labels), size)"
  - "percent(max(count(x) for x in labels), sum(count(y) for y in labels))"
"80-e4548f5a":
  - "percent(min(count(x) for x in labels if count(x) > 0), size)"
  - "percent(min(count(x) for x in labels), size)"
  - "percent(min(count(x) for x in labels if count(x) > 0), sum(count(y) for y in labels))"
  - "percent(min(count(x) for x in labels), sum(count(y) for y in labels))"
"81-25a68c86":
  - "abs(count(relationships) - count(news_social_concern))"
"82-2a166f40":
  - "count(arts_culture) > count(news_social_concern)"
"83-bdf8b9b6":
  - "count(~entries) < count(news_social_concern)"
  - "count(fitness_health) < count(news_social_concern)"
  - "count(food_dining) < count(news_social_concern)"
  - "count(fitness_health | food_dining) < count(news_social_concern)"
"84-7f9ac789":
  - "all(count(music) > count(x) for x in labels if x != music)"
  - "count(music) == max(count(x) for x in labels)"
"85-9e77093c":
  - "all(count(film_tv_video) < count(x) for x in labels if x != film_tv_video)"
  - "count(film_tv_video) == min(count(x) for x in labels)"
  - "count(film_tv_video) > 0 and all(count(film_tv_video) < count(x) for x in labels if x != film_tv_video and count(x) > 0)"
  - "count(film_tv_video) == min(count(x) for x in labels if count(x) > 0)"
"86-8fec0a3e":
  - "count(gaming) < count(diaries_daily_life) and count(gaming) < count(news_social_concern)"
"87-7942c31d":
  - "count(news_social_concern) > count(business_entrepreneurs)"
"88-13638689":
  - "count(diaries_daily_life | learning_educational) < count(news_social_concern)"
  - "count(diaries_daily_life) < count(news_social_concern) or count(learning_educational) < count(news_social_concern)"
  - "count(diaries_daily_life) < count(news_social_concern) and count(learning_educational) < count(news_social_concern)"
  - "count(diaries_daily_life) + count(learning_educational) < count(news_social_concern)"
"89-cff66f5a":
  - "count(business_entrepreneurs | gaming) > count(news_social_concern)"
  - "count(business_entrepreneurs) > count(news_social_concern) or count(gaming) > count(news_social_concern)"
  - "count(business_entrepreneurs) > count(news_social_concern) and count(gaming) > count(news_social_concern)"
  - "count(business_entrepreneurs) + count(gaming) > count(news_social_concern)"
"90-55dca521":
  - "share(sports) < 45"
"91-d24449f5":
  - "20 <= share(arts_culture) <= 40"
  - "20 < share(arts_culture) < 40"
"92-f3852038":
  - "max(count(x) for x in labels) > 2 * min(count(x) for x in labels if count(x) > 0)"
  - "max(count(x) for x in labels) > 2 * min(count(x) for x in labels)"
"93-19eff82d":
  - "count(~sports) > count(sports)"
"94-d5c11ecf":
  - "count(gaming) < count(~gaming)"
"95-c9b0af59":
  - "any(share(x) > 20 for x in labels)"
"96-70dd2881":
  - "count(diaries_daily_life | sports) > 0"
"97-30d04f12":
  - "count(travel_adventure & with_exactly(1)) > 0"
"98-b417f098":
  - "count(celebrity_pop_culture & film_tv_video)"
"99-ab89ecf9":
  - "count(sports & with_exactly(1))"
"100-cd5ed257":
  - "min(count(with_at_least(1)), 1) + min(count(with_at_least(2)), 1) + min(count(with_at_least(3)), 1) + min(count(with_at_least(4)), 1) + min(count(with_at_least(5)), 1) + min(count(with_at_least(6)), 1) + min(count(with_at_least(7)), 1) + min(count(with_at_least(8)), 1) + min(count(with_at_least(9)), 1) + min(count(with_at_least(10)), 1) + min(count(with_at_least(11)), 1) + min(count(with_at_least(12)), 1) + min(count(with_at_least(13)), 1) + min(count(with_at_least(14)), 1) + min(count(with_at_least(15)), 1) + min(count(with_at_least(16)), 1) + min(count(with_at_least(17)), 1) + min(count(with_at_least(18)), 1) + min(count(with_at_least(19)), 1)"
"101-97acc1c8":
  - "share(celebrity_pop_culture & film_tv_video)"
"102-90cf55dc":
  - "share(celebrity_pop_culture & with_exactly(1))"
"103-a9dbbb5b":
  - "share(with_at_least(2))"
"104-81be1c89":
  - "share(relationships, diaries_daily_life)"
"105-5751796e":
  - "count(fashion_style & with_exactly(1)) > count(fashion_style & with_at_least(2))"
"106-d829ec79":
  - "count(with_at_least(2)) < count(with_exactly(1))"
"107-8c348eef":
  - "share(with_at_least(2)) > 30"
"108-aa769325":
  - "count(with_at_least(2)) == size"
"109-f3c75046":
  - "abs(share(travel_adventure) - share(sports)) <= 10"
  - "10 * abs(count(travel_adventure) - count(sports)) <= max(count(travel_adventure), count(sports))"
  - "10 * abs(count(travel_adventure) - count(sports)) <= min(count(travel_adventure), count(sports))"
  - "10 * abs(count(travel_adventure) - count(sports)) <= count(travel_adventure) + count(sports)"
  - "5 * abs(count(travel_adventure) - count(sports)) <= count(travel_adventure) + count(sports)"
"110-781e764c":
  - "count(music) > 2 * count(gaming)"
  - "count(gaming) > 0 and count(music) > 2 * count(gaming)"
"111-8f922346":
  - "count(sports) < count(arts_culture)"
"112-da43ae8c":
  - "count(diaries_daily_life & with_at_least(2))"
"113-9ceeddca":
  - "count(diaries_daily_life & family) > count(diaries_daily_life & news_social_concern)"
"114-30e6e2a5":
  - "share(with_exactly(1), news_social_concern)"
  - "share(news_social_concern & with_exactly(1))"

# ste-emotion
"115-79114a53":
  - "count(with_at_least(4))"
"116-346b8b49":
  - "count(with_exactly(1))"
"117-ef511221":
  - "share(sadness & anger)"
"118-0c5b2d00":
  - "abs(share(optimism) - share(disgust))"
  - "share(optimism) - share(disgust)"
  - "percent(abs(count(optimism) - count(disgust)), count(disgust))"
  - "percent(count(optimism) - count(disgust), count(disgust))"
  - "percent(abs(count(optimism) - count(disgust)), count(optimism))"
  - "percent(2 * abs(count(optimism) - count(disgust)), count(optimism) + count(disgust))"
"119-fb0e0fb5":
  - "max(count(x) for x in labels)"
"120-4072a0b5":
  - "count(with_at_least(4)) > 0"
"121-c21dfcc1":
  - "all(count(fear) > count(x) for x in labels if x != fear)"
"122-6c4bab1b":
  - "count(anger & disgust) > count(optimism & trust)"
"123-513c7d21":
  - "all(count(trust) < count(x) for x in labels if x != trust)"
  - "count(trust) == min(count(x) for x in labels)"
  - "count(trust) > 0 and all(count(trust) < count(x) for x in labels if x != trust and count(x) > 0)"
  - "count(trust) == min(count(x) for x in labels if count(x) > 0)"
"124-21a5a07b":
  - "share(with_at_least(2)) > 30"
"125-06457ef2":
  - "count(with_at_least(2)) == size"
"126-a460ef14":
  - "count(trust) + count(love) > count(joy)"
  - "count(trust | love) > count(joy)"
"127-d45a62d5":
  - "share(love) > 30"
"128-7cd20b6c":
  - "any(share(x) > 40 for x in labels)"
  - "any(percent(count(x), sum(count(y) for y in labels)) > 40 for x in labels)"
"129-c3b12ed9":
  - "all(all(count(anger & optimism) > count(x & y) for y in labels if y != x and not ((x == anger and y == optimism) or (x == optimism and y == anger))) for x in labels)"
  - "all(all(count(anger & optimism) >= count(x & y) for y in labels if y != x) for x in labels)"
  - "count(anger & optimism) >= max(count(x) for x in labels)"
  - "share(anger & optimism) > 50"
  - "all(count(x) <= min(count(anger), count(optimism)) for x in labels if x != anger and x != optimism)"
"130-c1ae1684":
  - "count(with_at_least(2))"
"131-2d4fba63":
  - "count(joy | sadness)"
"132-9b2625c1":
  - "share(with_at_least(2))"
"133-6aa6ea22":
  - "share(anger)"
"134-9e724a35":
  - "share(~joy)"
"135-1e45a410":
  - "count(anger) > 0"
"136-533cc4d5":
  - "count(surprise) == size"
  - "count(surprise & with_exactly(1)) == size"
"137-c51b1f38":
  - "count(disgust | fear) > 0"
"138-ab053c1e":
  - "count(~optimism) > 0"
"139-b72af8aa":
  - "count(~joy & ~love) > 0"
"140-560caa73":
  - "count(joy)"
"141-e92b2e6b":
  - "count(~trust)"
"142-55474d80":
  - "count(anger | disgust)"
"143-9f78fc4f":
  - "min(count(x) for x in labels if count(x) > 0)"
  - "min(count(x) for x in labels)"
"144-e903aa85":
  - "share(anger | sadness)"
  - "share(anger) + share(sadness)"
"145-11a13980":
  - "percent(max(count(disgust), count(joy), count(anger), count(sadness), count(optimism)), size)"
  - "percent(max(count(disgust), count(joy), count(anger), count(sadness), count(optimism)), sum(count(y) for y in labels))"
"146-b29fa970":
  - "percent(min(count(love), count(surprise), count(trust)), size)"
  - "percent(min(count(x) for x in labels if count(x) > 0 and (x == love or x == surprise or x == trust)), size)"
  - "percent(min(count(love), count(surprise), count(trust)), sum(count(y) for y in labels))"
"147-f1eed13b":
  - "abs(count(anger) - count(disgust))"
"148-8a4de1b5":
  - "count(optimism) > count(joy)"
"149-33c6e298":
  - "count(joy) < count(love)"
"150-e9e397f0":
  - "all(count(anticipation) > count(x) for x in labels if x != anticipation)"
  - "count(anticipation) == max(count(x) for x in labels)"
"151-aa28e153":
  - "count(surprise) < count(anger) or count(surprise) < count(sadness)"
  - "count(surprise) < count(anger) and count(surprise) < count(sadness)"
  - "count(surprise) < count(anger | sadness)"
  - "count(surprise) < count(anger) + count(sadness)"
"152-d48ac6c2":
  - "count(joy) > count(optimism | trust)"
  - "count(joy) > count(optimism) or count(joy) > count(trust)"
  - "count(joy) > count(optimism) and count(joy) > count(trust)"
  - "count(joy) > count(optimism) + count(trust)"
"153-d8c1fd2e":
  - "count(trust) > count(joy)"
"154-cb43aa53":
  - "count(joy) < count(fear)"
"155-ab0ba9b2":
  - "count(anger) < count(love) or count(disgust) < count(love)"
  - "count(anger) < count(love) and count(disgust) < count(love)"
  - "count(anger | disgust) < count(love)"
  - "count(anger) + count(disgust) < count(love)"
"156-f3b87bb7":
  - "count(anger) > count(optimism) or count(disgust) > count(optimism)"
  - "count(anger) > count(optimism) and count(disgust) > count(optimism)"
  - "count(anger | disgust) > count(optimism)"
  - "count(anger) + count(disgust) > count(optimism)"
"157-54fb03af":
  - "share(sadness) < 40"
"158-dc8b0a6c":
  - "40 <= share(optimism) <= 60"
  - "40 < share(optimism) < 60"
"159-9b09de1e":
  - "abs(share(joy) - share(love)) <= 10"
  - "10 * abs(count(joy) - count(love)) <= max(count(joy), count(love))"
  - "10 * abs(count(joy) - count(love)) <= min(count(joy), count(love))"
  - "10 * abs(count(joy) - count(love)) <= count(joy) + count(love)"
  - "5 * abs(count(joy) - count(love)) <= count(joy) + count(love)"
"160-a7aa8e2c":
  - "max(count(x) for x in labels) > 3 * min(count(x) for x in labels if count(x) > 0)"
  - "max(count(x) for x in labels) > 3 * min(count(x) for x in labels)"
"161-ff0a9486":
  - "count(sadness) > count(~sadness)"
"162-4198ae38":
  - "count(~disgust) > count(disgust)"
"163-81ffc71a":
  - "share(disgust) > 30 or share(joy) > 30 or share(anger) > 30 or share(sadness) > 30 or share(optimism) > 30"
  - "share(disgust) > 30 and share(joy) > 30 and share(anger) > 30 and share(sadness) > 30 and share(optimism) > 30"
"164-f4254fef":
  - "count(joy & love) > 0"
"165-ab76ed4c":
  - "count((disgust & fear) | (anger & trust)) > 0"
"166-035f319c":
  - "count(anger & with_exactly(1)) > 0"
"167-666f4ce7":
  - "count(disgust & fear)"
"168-89621d20":
  - "count(fear & with_exactly(1))"
"169-cc4000e2":
  - "sum(count(x) > 0 for x in labels)"
"170-3df8019b":
  - "min(count(with_at_least(1)), 1) + min(count(with_at_least(2)), 1) + min(count(with_at_least(3)), 1) + min(count(with_at_least(4)), 1) + min(count(with_at_least(5)), 1) + min(count(with_at_least(6)), 1) + min(count(with_at_least(7)), 1) + min(count(with_at_least(8)), 1) + min(count(with_at_least(9)), 1) + min(count(with_at_least(10)), 1) + min(count(with_at_least(11)), 1)"
"171-f9804795":
  - "share(sadness & with_exactly(1))"
"172-262d1e96":
  - "share(love, joy)"
"173-5b74579e":
  - "count(with_at_least(2)) > count(with_exactly(1))"
"174-32740f69":
  - "share(with_at_least(2)) > 60"
"175-36760caa":
  - "count(joy) > 2 * count(anger)"
  - "count(anger) > 0 and count(joy) > 2 * count(anger)"
"176-2c59e036":
  - "count(disgust) < count(love)"
"177-7e2901cf":
  - "share(with_at_least(2), sadness)"
  - "share(sadness & with_at_least(2))"
"178-8ae4c7ff":
  - "count(joy & optimism) > count(joy & trust)"
"179-953409a9":
  - "share(with_exactly(1), joy)"
  - "share(joy & with_exactly(1))"

# te-hate
"180-e28e4cbb":
  - "count(hate) > 0"
"181-a053850f":
  - "count(hate) == size"
"182-44015a1a":
  - "share(non_hate)"
"183-9e5be431":
  - "count(hate)"
"184-094b5c84":
  - "share(non_hate) < 35"
"185-a5007c91":
  - "count(non_hate)"
"186-85d20918":
  - "count(hate) + count(non_hate)"
"187-a537a10c":
  - "share(hate)"
"188-93924afc":
  - "abs(share(hate) - share(non_hate))"
"189-44bb03b1":
  - "count(hate) <= count(non_hate)"
  - "count(hate) < count(non_hate)"
  - "count(hate) > 0 and (count(hate) <= count(non_hate) or count(non_hate) == 0)"
"190-a17b16f8":
  - "25 <= share(non_hate) <= 40"
  - "25 < share(non_hate) < 40"
"191-bb2ce010":
  - "share(hate) > 70 or share(non_hate) > 70"
"192-680a17ca":
  - "share(hate)"
"193-f03aaf3e":
  - "share(hate) > 30"
"194-a49ae6c1":
  - "count(hate) == size"
"195-67c5c37e":
  - "abs(share(hate) - share(non_hate)) > 10"
  - "200 * abs(count(hate) - count(non_hate)) > 10 * (count(hate) + count(non_hate))"
  - "100 * abs(count(hate) - count(non_hate)) > 10 * count(non_hate)"
"196-4ffd5aee":
  - "count(non_hate) > count(hate)"
"197-f11ad0c6":
  - "max(share(hate), share(non_hate))"
"198-ddc3c05f":
  - "count(non_hate)"
"199-21fc2cee":
  - "abs(count(hate) - count(non_hate))"
  - "max(count(x) for x in labels) - min(count(x) for x in labels if count(x) > 0)"
"200-dc2014fe":
  - "count(non_hate) > 0"
"201-690b3115":
  - "count(hate | non_hate) > 0"
"202-b31a11bd":
  - "count(~(hate | non_hate)) > 0"
"203-76fa6f71":
  - "count(non_hate)"
"204-e2ec44df":
  - "count(hate | non_hate)"
"205-84136f60":
  - "min(count(hate), count(non_hate))"
"206-2e881656":
  - "share(non_hate)"
"207-393742e7":
  - "share(hate) + share(non_hate)"
"208-88175dea":
  - "min(share(hate), share(non_hate))"
"209-1b0460e3":
  - "abs(count(hate) - count(non_hate))"
"210-ff1056d1":
  - "count(non_hate) < count(hate)"
"211-adecc81a":
  - "count(hate) >= count(non_hate)"
  - "count(hate) > count(non_hate)"
"212-ead5d6c1":
  - "share(non_hate) > share(hate)"
"213-c8f25b6c":
  - "share(non_hate) < share(hate)"
"214-7aca379e":
  - "abs(share(hate) - share(non_hate)) <= 10"
  - "40 <= share(hate) <= 60"
  - "abs(share(hate) - share(non_hate)) < 10"
  - "10 * abs(count(hate) - count(non_hate)) <= max(count(hate), count(non_hate))"
  - "10 * abs(count(hate) - count(non_hate)) <= count(non_hate)"
"215-6e714337":
  - "max(count(x) for x in labels) > 5 * min(count(x) for x in labels)"
  - "max(count(x) for x in labels) > 5 * min(count(x) for x in labels if count(x) > 0)"
"216-94d6a0e4":
  - "count(non_hate) > count(hate)"
"217-bf26702d":
  - "share(non_hate) > share(hate)"
"218-aa1a5b3d":
  - "share(hate) > 30 or share(non_hate) > 30"
"219-d83f79ff":
  - "count(hate | non_hate) == size"
  - "count(hate) == size or count(non_hate) == size"
"220-a48d4504":
  - "count(non_hate) > 0"
"221-cd4c368e":
  - "count(hate) > 0 and count(non_hate) > 0"
"222-c20932f3":
  - "count(non_hate) == size"
"223-00ac1d36":
  - "2 * count(hate) < size"
"224-2ba57e91":
  - "count(hate) > count(non_hate)"
"225-1335cca5":
  - "count(hate) < count(non_hate)"
"226-f8c6ee71":
  - "count(hate) > 3 * count(non_hate)"
  - "count(non_hate) > 0 and count(hate) > 3 * count(non_hate)"
"227-1184a019":
  - "count(non_hate) < count(hate)"
"228-4de3eb28":
  - "count(hate) < count(non_hate)"
"229-10349dec":
  - "abs(share(hate) - share(non_hate))"

# te-offensive
"230-6ecd029b":
  - "count(non_offensive) > 0"
"231-c0e5502d":
  - "count(offensive) > 0"
"232-f7046056":
  - "count(offensive | non_offensive) == size"
"233-5f1bc88b":
  - "share(offensive) > 70"
"234-42ab8ec8":
  - "share(non_offensive) < 40"
"235-dfff196b":
  - "count(non_offensive)"
"236-11c2cc0f":
  - "count(offensive)"
"237-6195aac5":
  - "share(non_offensive)"
"238-f8678bd5":
  - "share(non_offensive)"
"239-c7cd6480":
  - "abs(count(offensive) - count(non_offensive))"
"240-ed203d6b":
  - "25 <= share(offensive) <= 40"
  - "25 < share(offensive) < 40"
"241-e8696ae3":
  - "count(non_offensive) > 0"
"242-a6bc1965":
  - "abs(share(offensive) - share(non_offensive)) <= 10"
  - "40 <= share(offensive) <= 60"
  - "abs(share(offensive) - share(non_offensive)) < 10"
  - "10 * abs(count(offensive) - count(non_offensive)) <= max(count(offensive), count(non_offensive))"
  - "10 * abs(count(offensive) - count(non_offensive)) <= count(non_offensive)"
"243-74c19f09":
  - "count(offensive) == size"
"244-8e6249a1":
  - "0 < share(non_offensive) - share(offensive) < 10"
  - "share(non_offensive) - share(offensive) < 10"
  - "0 <= share(non_offensive) - share(offensive) < 10"
  - "count(non_offensive) > count(offensive) and 10 * (count(non_offensive) - count(offensive)) < count(offensive)"
"245-c7dd37d1":
  - "count(offensive) + count(non_offensive)"
"246-e39e2aa5":
  - "abs(count(offensive) - count(non_offensive))"
"247-7260941e":
  - "min(share(offensive), share(non_offensive))"
"248-f0072e14":
  - "share(offensive)"
"249-ba51ddbb":
  - "abs(share(offensive) - share(non_offensive))"
"250-8437c192":
  - "count(offensive) == size"
"251-b16c09be":
  - "count(offensive) > 0 and count(non_offensive) > 0"
"252-70b8119b":
  - "count(non_offensive) == size"
"253-e3cd23f9":
  - "count(~(offensive | non_offensive)) > 0"
"254-e2c1e12c":
  - "count(non_offensive)"
"255-32fc9ae3":
  - "count(offensive | non_offensive)"
"256-b6a119fd":
  - "max(count(offensive), count(non_offensive))"
"257-f175263a":
  - "min(count(offensive), count(non_offensive))"
"258-2b162892":
  - "share(~non_offensive)"
"259-5ad30e0b":
  - "share(offensive) + share(non_offensive)"
"260-639c2df0":
  - "max(share(offensive), share(non_offensive))"
"261-7260941e":
  - "min(share(offensive), share(non_offensive))"
"262-e9d8ca22":
  - "count(non_offensive) > count(offensive)"
"263-ec4efc73":
  - "count(non_offensive) < count(offensive)"
"264-f220d8db":
  - "count(offensive) >= count(non_offensive)"
  - "count(offensive) > count(non_offensive)"
"265-f35cc0b9":
  - "count(offensive) <= count(non_offensive)"
  - "count(offensive) < count(non_offensive)"
  - "count(offensive) > 0 and (count(offensive) <= count(non_offensive) or count(non_offensive) == 0)"
"266-9d28c66a":
  - "share(offensive) > share(non_offensive)"
"267-366fcc3c":
  - "share(non_offensive) < share(offensive)"
"268-d965bef9":
  - "max(count(x) for x in labels) > 3 * min(count(x) for x in labels)"
  - "max(count(x) for x in labels) > 3 * min(count(x) for x in labels if count(x) > 0)"
"269-b2da1e24":
  - "share(non_offensive) > share(offensive)"
"270-e8b2deb5":
  - "share(offensive) > 50 or share(non_offensive) > 50"
"271-5a1a7633":
  - "3 * count(offensive) > 2 * size"
"272-10c6b9d5":
  - "abs(share(offensive) - share(non_offensive))"
  - "share(offensive) - share(non_offensive)"
  - "max(share(offensive) - share(non_offensive), 0)"
"273-aa8782df":
  - "count(offensive) > count(non_offensive)"
"274-3d58ac60":
  - "count(offensive) < count(non_offensive)"
"275-c6e15639":
  - "count(non_offensive) > count(offensive)"
"276-c427f663":
  - "count(offensive) > 3 * count(non_offensive)"
  - "count(non_offensive) > 0 and count(offensive) > 3 * count(non_offensive)"
"277-cfc6e455":
  - "count(non_offensive) > count(offensive)"
"278-52032546":
  - "count(~(offensive | non_offensive))"
"279-20753f45":
  - "2 * count(offensive) < count(non_offensive)"

# ste-hate
"280-99201195":
  - "count(hate_gender) > 0"
"281-0f41cf89":
  - "count(hate_disability) > 0"
"282-e12042df":
  - "count(not_hate) == 0"
  - "count(with_at_least(1)) == size"
"283-59f96199":
  - "4 * abs(count(hate_race) - count(hate_gender)) > size"
  - "4 * (count(hate_race) - count(hate_gender)) > size"
"284-7d9e1f78":
  - "count(hate_race)"
"285-9aaa4b24":
  - "share(hate_origin)"
  - "share(hate_origin, ~not_hate)"
"286-f9e997e5":
  - "count(hate_origin)"
"287-8d5984d3":
  - "abs(share(hate_disability) - share(hate_race))"
  - "share(hate_disability) - share(hate_race)"
  - "percent(2 * abs(count(hate_disability) - count(hate_race)), count(hate_disability) + count(hate_race))"
  - "percent(abs(count(hate_disability) - count(hate_race)), count(hate_race))"
  - "percent(count(hate_disability) - count(hate_race), count(hate_race))"
"288-4ee4ec9e":
  - "max(count(x) for x in labels if x != not_hate)"
"289-aa72bcb1":
  - "count(hate_race) == max(count(x) for x in labels)"
  - "all(count(hate_race) > count(x) for x in labels if x != hate_race)"
  - "count(hate_race) > 0 and count(hate_race) == max(count(x) for x in labels if x != not_hate)"
  - "all(count(hate_race) > count(x) for x in labels if x != hate_race and x != not_hate)"
"290-9e5416f1":
  - "any(4 * count(x) > count(~not_hate) for x in labels if x != not_hate)"
"291-5efc14e9":
  - "count(with_at_least(2)) > 0"
"292-ac9f5809":
  - "share(not_hate) > 25"
"293-ccec847a":
  - "count(not_hate) > count(~not_hate)"
"294-8bf809e3":
  - "count(hate_religion) < count(hate_gender)"
"295-fa01085d":
  - "count(not_hate)"
"296-968997b3":
  - "count(~hate_gender)"
"297-e1cb2fea":
  - "share(hate_gender)"
"298-f6fb8dbe":
  - "share(not_hate)"
"299-45a60afe":
  - "share(hate_race) + share(hate_gender)"
"300-e57b65b8":
  - "count(hate_origin) == size"
"301-28eb3e67":
  - "count(hate_gender & hate_age) > 0"
  - "count(hate_gender) > 0 and count(hate_age) > 0"
"302-4f5dbbf4":
  - "count(hate_sexuality | hate_religion) > 0"
"303-d1e00081":
  - "count(~hate_disability) > 0"
"304-db125376":
  - "count(~(hate_gender | hate_race)) > 0"
"305-63e3895f":
  - "count(~not_hate)"
"306-2f615914":
  - "count(hate_disability | hate_origin)"
"307-045ffa60":
  - "count(hate_gender & ~hate_race)"
"308-ca1f8cba":
  - "share(~hate_sexuality)"
"309-db3d16ef":
  - "abs(share(not_hate) - share(hate_sexuality))"
"310-75095977":
  - "max(share(not_hate), share(hate_gender), share(hate_origin))"
"311-1ec4043e":
  - "min(share(not_hate), share(hate_gender), share(hate_origin))"
  - "min(share(x) for x in labels if (x == not_hate or x == hate_gender or x == hate_origin) and count(x) > 0)"
"312-d2dc7f5e":
  - "abs(count(not_hate) - count(hate_gender))"
"313-ffcb1a7e":
  - "count(hate_sexuality) > count(hate_gender)"
"314-a1a9998c":
  - "count(hate_sexuality) < count(hate_gender)"
"315-a5b7617c":
  - "count(hate_religion) == max(count(x) for x in labels)"
  - "all(count(hate_religion) > count(x) for x in labels if x != hate_religion)"
  - "count(hate_religion) > 0 and count(hate_religion) == max(count(x) for x in labels if x != not_hate)"
  - "all(count(hate_religion) > count(x) for x in labels if x != hate_religion and x != not_hate)"
"316-f40c9d29":
  - "count(hate_religion) < count(hate_gender) and count(hate_religion) < count(hate_race)"
  - "count(hate_religion) < count(hate_gender) + count(hate_race)"
"317-e1b5d7ed":
  - "count(hate_gender) < count(hate_sexuality) or count(hate_gender) < count(hate_race)"
  - "count(hate_gender) < count(hate_sexuality) and count(hate_gender) < count(hate_race)"
  - "count(hate_gender) < count(hate_sexuality) + count(hate_race)"
"318-d9854e10":
  - "count(hate_gender) > count(hate_race) and count(hate_gender) > count(hate_religion)"
  - "count(hate_gender) > count(hate_race) + count(hate_religion)"
"319-1a57e344":
  - "count(hate_origin) > count(hate_race) or count(hate_origin) > count(hate_gender)"
  - "count(hate_origin) > count(hate_race) and count(hate_origin) > count(hate_gender)"
  - "count(hate_origin) > count(hate_race) + count(hate_gender)"
"320-f3f784c0":
  - "share(hate_gender) > share(hate_disability)"
"321-89a94004":
  - "share(hate_gender) < share(hate_sexuality)"
"322-00df9611":
  - "count(hate_age) + count(hate_disability) < count(hate_gender)"
"323-1aa81d5b":
  - "count(hate_gender) < count(hate_age) or count(hate_race) < count(hate_age)"
  - "count(hate_gender) < count(hate_age) and count(hate_race) < count(hate_age)"
  - "count(hate_gender) + count(hate_race) < count(hate_age)"
"324-97cd44da":
  - "count(hate_gender) + count(hate_race) > count(hate_sexuality)"
"325-680dffa4":
  - "count(hate_origin) > count(hate_gender) or count(hate_age) > count(hate_gender)"
  - "count(hate_origin) > count(hate_gender) and count(hate_age) > count(hate_gender)"
  - "count(hate_origin) + count(hate_age) > count(hate_gender)"
"326-3231d98f":
  - "30 <= share(hate_sexuality) <= 40"
  - "30 < share(hate_sexuality) < 40"
"327-90095e9a":
  - "abs(share(hate_sexuality) - share(hate_religion)) <= 10"
  - "abs(share(hate_sexuality) - share(hate_religion)) < 10"
  - "10 * abs(count(hate_sexuality) - count(hate_religion)) <= count(hate_sexuality) + count(hate_religion)"
  - "5 * abs(count(hate_sexuality) - count(hate_religion)) <= count(hate_sexuality) + count(hate_religion)"
  - "10 * abs(count(hate_sexuality) - count(hate_religion)) <= max(count(hate_sexuality), count(hate_religion))"
  - "10 * abs(count(hate_sexuality) - count(hate_religion)) <= count(hate_religion)"
"328-4a2d139c":
  - "max(count(x) for x in labels if x != not_hate) > 2 * min(count(x) for x in labels if x != not_hate)"
  - "max(count(x) for x in labels if x != not_hate) > 2 * min(count(x) for x in labels if x != not_hate and count(x) > 0)"
  - "max(count(x) for x in labels) > 2 * min(count(x) for x in labels)"
  - "max(count(x) for x in labels) > 2 * min(count(x) for x in labels if count(x) > 0)"
"329-688b402d":
  - "count(~hate_religion) < count(hate_religion)"

# ste-sentiment
"330-d41700bb":
  - "count(positive & sharknado)"
"331-f4f0b3c7":
  - "share((neutral | positive) & kane) > 25"
"332-f02ebf35":
  - "count(neutral & ps4) > count(negative & ps4)"
"333-31ee8f9a":
  - "count(neutral & ira)"
"334-ada3dc75":
  - "min(share(x & sharknado) for x in labels)"
  - "min(share(x & sharknado) for x in labels if count(x & sharknado) > 0)"
"335-604a113e":
  - "share(positive & kane)"
"336-f4c51727":
  - "share((positive | neutral) & ps4)"
"337-74fffd68":
  - "count(positive & ira) > count(negative & ira)"
"338-5d520793":
  - "count(sharknado) > 0"
  - "count(positive & sharknado) + count(negative & sharknado) > 0"
"339-17aba27d":
  - "share(positive & sharknado)"
"340-1fc5c888":
  - "count(neutral & ps4)"
"341-8d967742":
  - "count(ira & ~negative) > 0"
"342-b33100ae":
  - "count(positive & sharknado) > 2 * count(negative & sharknado)"
  - "count(negative & sharknado) > 0 and count(positive & sharknado) > 2 * count(negative & sharknado)"
"343-9e9b3e72":
  - "count(positive & kane) + count(negative & kane) < count(neutral & kane)"
"344-c025c89b":
  - "count(positive & ps4) + count(neutral & ps4)"
"345-39d699c2":
  - "share(ira & ~positive)"
  - "share(~(ira & positive))"
"346-7fb78eb7":
  - "count(neutral & sharknado) > 0"
"347-4b0e069e":
  - "count(neutral & kane) == size"
  - "count(neutral & kane) == count(kane)"
"348-0df8acfd":
  - "count(positive & ps4) == size"
  - "count(positive & ps4) == count(ps4)"
"349-45d4ea82":
  - "count(positive & neutral & ira) > 0"
  - "count(positive & ira) > 0 and count(neutral & ira) > 0"
"350-c18839c1":
  - "count(negative & sharknado) + count(positive & sharknado) > 0"
"351-3cb8a508":
  - "count(kane & ~neutral) > 0"
  - "count(~(neutral & kane)) > 0"
"352-3b67b65a":
  - "count(neutral & ps4) > 0"
  - "count(~((positive | negative) & ps4)) > 0"
"353-270c4eca":
  - "count(negative & ira)"
"354-ccb17635":
  - "count(ira & ~positive)"
  - "count(~(positive & ira))"
"355-35d54077":
  - "count(sharknado & ~neutral)"
  - "count(~(neutral & sharknado))"
"356-0aec3d27":
  - "max(count(x & kane) for x in labels)"
"357-0b999686":
  - "min(count(x & ps4) for x in labels)"
  - "min(count(x & ps4) for x in labels if count(x & ps4) > 0)"
"358-3a7a99e5":
  - "share(negative & ira)"
"359-fbc4ef86":
  - "share(sharknado & ~positive)"
  - "share(~(positive & sharknado))"
"360-9462576d":
  - "share(neutral & kane) - share(negative & kane)"
  - "abs(share(neutral & kane) - share(negative & kane))"
  - "percent(count(neutral & kane) - count(negative & kane), count(negative & kane))"
"361-288d6bf3":
  - "max(share(x & ps4) for x in labels)"
"362-5d5249bc":
  - "abs(count(positive & ira) - count(negative & ira))"
"363-d4539378":
  - "count(positive & sharknado) < count(negative & sharknado)"
"364-36735676":
  - "all(count(positive & kane) <= count(x & kane) for x in labels)"
  - "all(count(positive & kane) < count(x & kane) for x in labels if x != positive)"
  - "count(positive & kane) > 0 and all(count(positive & kane) <= count(x & kane) for x in labels if count(x & kane) > 0)"
  - "count(positive & kane) > 0 and all(count(positive & kane) < count(x & kane) for x in labels if x != positive and count(x & kane) > 0)"
"365-bed0556e":
  - "count(positive & ps4) < count(neutral & ps4) and count(positive & ps4) < count(negative & ps4)"
  - "count(positive & ps4) < count(neutral & ps4) + count(negative & ps4)"
"366-99ab6ba5":
  - "count(positive & ira) < count(neutral & ira) or count(positive & ira) < count(negative & ira)"
  - "count(positive & ira) < count(neutral & ira) and count(positive & ira) < count(negative & ira)"
  - "count(positive & ira) < count(neutral & ira) + count(negative & ira)"
"367-733237c3":
  - "count(positive & sharknado) > count(negative & sharknado) or count(positive & sharknado) > count(neutral & sharknado)"
  - "count(positive & sharknado) > count(negative & sharknado) and count(positive & sharknado) > count(neutral & sharknado)"
  - "count(positive & sharknado) > count(negative & sharknado) + count(neutral & sharknado)"
"368-b766421d":
  - "count(negative & kane) > count(neutral & kane)"
"369-8ba2acf1":
  - "count(negative & ps4) < count(positive & ps4)"
"370-e5ee6f43":
  - "count(neutral & kane) + count(negative & kane) < count(positive & kane)"
"371-74ab089a":
  - "count(negative & ps4) < count(neutral & ps4) or count(positive & ps4) < count(neutral & ps4)"
  - "count(negative & ps4) < count(neutral & ps4) and count(positive & ps4) < count(neutral & ps4)"
  - "count(negative & ps4) + count(positive & ps4) < count(neutral & ps4)"
"372-67a7dacf":
  - "count(negative & ps4) + count(neutral & ps4) > count(positive & ps4)"
"373-e7191d87":
  - "share(positive & ira) > 35"
"374-f4976226":
  - "share(positive & sharknado) < 20"
"375-c2b4891a":
  - "30 <= share(neutral & kane) <= 50"
  - "30 < share(neutral & kane) < 50"
"376-d446d796":
  - "abs(share(positive, ps4) - share(negative, ps4)) <= 10"
  - "abs(share(positive & ps4) - share(negative & ps4)) <= 10"
  - "10 * abs(count(positive & ps4) - count(negative & ps4)) <= count(positive & ps4) + count(negative & ps4)"
  - "5 * abs(count(positive & ps4) - count(negative & ps4)) <= count(positive & ps4) + count(negative & ps4)"
  - "10 * abs(count(positive & ps4) - count(negative & ps4)) <= max(count(positive & ps4), count(negative & ps4))"
  - "10 * abs(count(positive & ps4) - count(negative & ps4)) <= count(negative & ps4)"
  - "10 * abs(count(positive & ps4) - count(negative & ps4)) <= count(positive & ps4)"
"377-64444d85":
  - "count(sharknado & ~negative) > count(negative & sharknado)"
  - "count(~(negative & sharknado)) > count(negative & sharknado)"
"378-2b9b95d2":
  - "any(share(x & ps4) > 20 for x in labels)"
"379-73be1a01":
  - "count(neutral & ~entries) > 0"
"380-107d69e7":
  - "count(neutral & (kane | ps4)) > 0"
"381-ddd5e3ee":
  - "count(neutral & sharknado) > 0 and count(positive & ira) > 0"
  - "count(neutral & sharknado & positive & ira) > 0"
"382-2660c2ef":
  - "count(~(positive & sharknado) & ~(neutral & ira)) > 0"
  - "count((sharknado & ~positive) | (ira & ~neutral)) > 0"
  - "count(sharknado & ~positive) > 0 and count(ira & ~neutral) > 0"
"383-5857e46f":
  - "count(neutral & (sharknado | ps4)) == 0"
"384-74cf7157":
  - "count(positive & sharknado) + count(neutral & ps4)"
"385-dbf4a573":
  - "count(neutral & (kane | ps4))"
"386-ab1aebdd":
  - "share(positive, ira | ps4)"
"387-ec56056a":
  - "share(neutral, kane)"
  - "share(neutral & kane)"
"388-d131fb10":
  - "share(~negative, sharknado)"
  - "share(sharknado & ~negative)"
"389-f63f7720":
  - "count(~neutral & (kane | ps4))"
"390-3d3df281":
  - "count(neutral & kane) > count(neutral & ira)"
"391-d19c9999":
  - "count(positive & sharknado) > count(negative & ira)"
"392-69040539":
  - "count(neutral & ira) <= count(negative & ps4)"
"393-b6e3a3cb":
  - "count(positive & sharknado) < count(positive & ira)"
"394-8fd21568":
  - "share(neutral, ira) > 35"
"395-aeb9fba0":
  - "share(positive, sharknado) < 30"
"396-0757150e":
  - "30 <= share(neutral, kane) <= 50"
  - "30 < share(neutral, kane) < 50"
"397-64be4fd9":
  - "count(positive & kane) < count(negative & kane)"
"398-58cafc52":
  - "count(positive & ira) > 2 * count(positive & sharknado)"
  - "count(positive & sharknado) > 0 and count(positive & ira) > 2 * count(positive & sharknado)"
"399-8ae9270b":
  - "percent(abs(count(ps4 & ~negative) - count(negative & ps4)), count(ps4))"
  - "percent(count(ps4 & ~negative) - count(negative & ps4), count(ps4))"
  - "percent(2 * abs(count(ps4 & ~negative) - count(negative & ps4)), count(ps4))"
  - "percent(abs(count(ps4 & ~negative) - count(negative & ps4)), size)"
  - "percent(count(ps4 & ~negative) - count(negative & ps4), size)"
  - "percent(abs(count(ps4 & ~negative) - count(negative & ps4)), count(negative & ps4))"
  - "percent(count(ps4 & ~negative) - count(negative & ps4), count(negative & ps4))"

# te-stance
"400-3636a024":
  - "count(favor & abortion)"
"401-d4303010":
  - "share((none | favor) & feminist) > 25"
"402-0a196d4f":
  - "count(none & climate) > count(against & climate)"
"403-aa241640":
  - "count(against & feminist)"
"404-7e953b2b":
  - "min(share(x & abortion) for x in labels)"
  - "min(share(x & abortion) for x in labels if count(x & abortion) > 0)"
"405-251842ec":
  - "share(favor & climate)"
"406-73c60ff5":
  - "share((against | none) & abortion)"
"407-4635f2f2":
  - "count(favor & feminist) > count(against & feminist)"
"408-8055929b":
  - "count(climate) > 0"
  - "count(favor & climate) + count(against & climate) > 0"
"409-18237410":
  - "share(against & abortion)"
"410-3f56c5d1":
  - "count(none & feminist)"
"411-48213e8c":
  - "count(climate & ~against) > 0"
"412-fc0a6df1":
  - "count(against & abortion) > 2 * count(favor & abortion)"
  - "count(favor & abortion) > 0 and count(against & abortion) > 2 * count(favor & abortion)"
"413-8813cad4":
  - "count(favor & feminist) + count(against & feminist) < count(none & feminist)"
"414-353d7c97":
  - "count(favor & climate) + count(against & climate)"
"415-8de94622":
  - "share(abortion & ~favor)"
  - "share(~(abortion & favor))"
"416-4912c0a4":
  - "count(none & feminist) > 0"
"417-868797af":
  - "count(none & climate) == size"
  - "count(none & climate) == count(climate)"
"418-9f4bff2e":
  - "count(favor & abortion) == size"
  - "count(favor & abortion) == count(abortion)"
"419-e64e6784":
  - "count(favor & none & feminist) > 0"
  - "count(favor & feminist) > 0 and count(none & feminist) > 0"
"420-18304edd":
  - "count(against & climate) + count(favor & climate) > 0"
"421-3fe6f267":
  - "count(abortion & ~none) > 0"
  - "count(~(none & abortion)) > 0"
"422-eba8ae6d":
  - "count(none & feminist) > 0"
  - "count(~((favor | against) & feminist)) > 0"
"423-f012ae4e":
  - "count(none & climate)"
"424-7f6af5ef":
  - "count(feminist & ~none)"
  - "count(~(none & feminist))"
"425-65b5e08c":
  - "count(abortion & ~favor)"
  - "count(~(favor & abortion))"
"426-f2201fc8":
  - "max(count(x & feminist) for x in labels)"
"427-454b86cb":
  - "min(share(x & climate) for x in labels)"
  - "min(share(x & climate) for x in labels if count(x & climate) > 0)"
"428-96360457":
  - "share(feminist & ~against)"
  - "share(~(against & feminist))"
"429-9d91d2c7":
  - "percent(count(favor & climate) - count(against & climate), count(against & climate))"
  - "share(favor & climate) - share(against & climate)"
  - "share(favor, climate) - share(against, climate)"
  - "abs(share(favor & climate) - share(against & climate))"
  - "abs(share(favor, climate) - share(against, climate))"
  - "percent(abs(count(favor & climate) - count(against & climate)), count(against & climate))"
"430-3fb8692e":
  - "max(share(x & feminist) for x in labels)"
"431-3dc65a37":
  - "abs(count(favor & feminist) - count(against & feminist))"
"432-d431e700":
  - "count(favor & climate) < count(against & climate)"
"433-fc12853b":
  - "all(count(against & abortion) <= count(x & abortion) for x in labels)"
  - "all(count(against & abortion) < count(x & abortion) for x in labels if x != against)"
  - "count(against & abortion) > 0 and all(count(against & abortion) <= count(x & abortion) for x in labels if count(x & abortion) > 0)"
  - "count(against & abortion) > 0 and all(count(against & abortion) < count(x & abortion) for x in labels if x != against and count(x & abortion) > 0)"
"434-6d47fd4c":
  - "count(favor & feminist) < count(none & feminist) and count(favor & feminist) < count(against & feminist)"
  - "count(favor & feminist) < count(none & feminist) + count(against & feminist)"
"435-7d6c2c17":
  - "count(none & climate) < count(favor & climate) or count(none & climate) < count(against & climate)"
  - "count(none & climate) < count(favor & climate) and count(none & climate) < count(against & climate)"
  - "count(none & climate) < count(favor & climate) + count(against & climate)"
"436-462adb2c":
  - "count(none & abortion) > count(against & abortion) or count(none & abortion) > count(favor & abortion)"
  - "count(none & abortion) > count(against & abortion) and count(none & abortion) > count(favor & abortion)"
  - "count(none & abortion) > count(against & abortion) + count(favor & abortion)"
"437-8bc19cac":
  - "count(against & feminist) > count(none & feminist)"
"438-39ae3f5b":
  - "count(against & climate) < count(favor & climate)"
"439-1328bcb8":
  - "count(none & abortion) + count(against & abortion) < count(favor & abortion)"
"440-1437914c":
  - "count(against & climate) < count(favor & climate) or count(none & climate) < count(favor & climate)"
  - "count(against & climate) < count(favor & climate) and count(none & climate) < count(favor & climate)"
  - "count(against & climate) + count(none & climate) < count(favor & climate)"
"441-5c940ff8":
  - "count(favor & abortion) + count(none & abortion) > count(against & abortion)"
"442-0d66b476":
  - "share(favor & feminist) > 35"
"443-f5939f4f":
  - "share(favor & climate) < 20"
"444-1e5be737":
  - "30 <= share(none & abortion) <= 50"
  - "30 < share(none & abortion) < 50"
"445-3d20e2b3":
  - "abs(share(favor, climate) - share(against, climate)) <= 10"
  - "abs(share(favor & climate) - share(against & climate)) <= 10"
  - "10 * abs(count(favor & climate) - count(against & climate)) <= count(favor & climate) + count(against & climate)"
  - "5 * abs(count(favor & climate) - count(against & climate)) <= count(favor & climate) + count(against & climate)"
  - "10 * abs(count(favor & climate) - count(against & climate)) <= max(count(favor & climate), count(against & climate))"
  - "10 * abs(count(favor & climate) - count(against & climate)) <= count(against & climate)"
  - "10 * abs(count(favor & climate) - count(against & climate)) <= count(favor & climate)"
"446-d6de3982":
  - "max(count(x & feminist) for x in labels) > 2 * min(count(x & feminist) for x in labels)"
  - "max(count(x & feminist) for x in labels) > 2 * min(count(x & feminist) for x in labels if count(x & feminist) > 0)"
"447-2f6568af":
  - "count(abortion & ~against) > count(against & abortion)"
  - "count(~(against & abortion)) > count(against & abortion)"
"448-125e45c2":
  - "any(share(x & feminist) > 30 for x in labels)"
"449-7f810b15":
  - "count(none & hillary) > 0"
"450-9a7b8000":
  - "count(none & (abortion | feminist)) > 0"
"451-98ab3e95":
  - "count(none & abortion) > 0 and count(favor & climate) > 0"
  - "count(none & abortion & favor & climate) > 0"
"452-7718dfa1":
  - "count(~(favor & feminist) & ~(none & climate)) > 0"
  - "count((feminist & ~favor) | (climate & ~none)) > 0"
  - "count(feminist & ~favor) > 0 and count(climate & ~none) > 0"
"453-53f1e3de":
  - "count(none & (abortion | feminist)) == 0"
"454-a77251da":
  - "count(against & abortion) + count(favor & climate)"
"455-d9ea24b4":
  - "count(none & (feminist | climate))"
"456-65cc7b47":
  - "share(favor, feminist | abortion)"
"457-0b11fe17":
  - "share(none, climate)"
  - "share(none & climate)"
"458-cdad26db":
  - "share(~against, abortion)"
  - "share(abortion & ~against)"
"459-2b19f5b3":
  - "count(~favor & (abortion | feminist))"
"460-274e3292":
  - "count(none & ~(abortion | climate))"
"461-d02862ca":
  - "count(none & climate) > count(none & feminist)"
"462-c809b955":
  - "count(favor & abortion) > count(against & feminist)"
"463-12f4f78d":
  - "count(favor & abortion) <= count(against & climate)"
"464-8f294ffc":
  - "count(against & climate) < count(against & feminist)"
"465-efc3719f":
  - "share(none, abortion) > 35"
"466-75fc5068":
  - "share(favor, feminist) < 30"
"467-08bc7d9f":
  - "30 <= share(none, climate) <= 50"
  - "30 < share(none, climate) < 50"
"468-4b42c6c9":
  - "count(favor & climate) > 2 * count(favor & feminist)"
  - "count(favor & feminist) > 0 and count(favor & climate) > 2 * count(favor & feminist)"
"469-5e70e50e":
  - "percent(abs(count(against & abortion) - count(abortion & ~against)), count(abortion))"
  - "percent(count(against & abortion) - count(abortion & ~against), count(abortion))"
  - "percent(2 * abs(count(against & abortion) - count(abortion & ~against)), count(abortion))"
  - "percent(abs(count(against & abortion) - count(abortion & ~against)), size)"
  - "percent(count(against & abortion) - count(abortion & ~against), size)"
  - "percent(abs(count(against & abortion) - count(abortion & ~against)), count(abortion & ~against))"
  - "percent(count(against & abortion) - count(abortion & ~against), count(abortion & ~against))"
