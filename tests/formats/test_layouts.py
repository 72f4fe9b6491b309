"""Small tables with known readings. A table is one line here, with ` / ` between its rows."""

import shlex
import time

import pytest

import rankgauge as rg

PLACES = {
    "rank1,rank2 / ,A / ,A / B,": "A / A / B",
    "id,r1,r2 / 1,A,B / 2,A,B / 3,B,A": "A>B / A>B / B>A",
    "rank1,rank2 / A,B / undervote,undervote / overvote,B": "A>B / B",
    "rank1,rank2,rank3 / A,A,B": "A>B",
    "Lead [First Choice],Lead [Second Choice] / Ann,Bo / Bo,": "Ann>Bo / Bo",
    "r1,r2,r3,r4,r5 / 007,7,True,SEPT9,1e5": "007>7>True>SEPT9>1e5",
    "r1,r2,r3 / A,NA,NA / B,A,NA": "A / B>A",
    "r1,r2,r3 / A,NA, / B,A,NA": "A>NA / B>A>NA",
    "r1,r2 / NA,EU / EU,NA": "NA>EU / EU>NA",
    "rank1 / A / B / C": "A / B / C",
    "rank2,rank1,rank10 / B,A,C": "A>B>C",
    "rank1,rank2,rank3 / 3,1,2 / 2,0,0": "3>1>2 / 2",
    "rank1,rank2,rank3 / 0,1,2 / 2,0,1": "0>1>2 / 2>0>1",
    "RANK_1,RANK_2,Count / A,B,3 / B,A,0.5 / C,,0": "3:A>B / 0.5:B>A",
    "Precinct,1st Choice,2nd Choice / 1,A,Write-in / 2,skipped,A": "A>Write-in / A",
    "First name,Your first choice,And your second choice? / Al,A,B / Bo,B,C": "A>B / B>C",
    "Mayor Choice 1 of 2 (0243),Mayor Choice 2 of 2 (2243) / 2178,2179 / 2179,": "2178>2179 / 2179",
    "Rep. 1st Choice District 2,Rep. 2nd Choice District 2 / A,B / B,A": "A>B / B>A",
    "Vote [1],Vote [2] / A,B / B,A": "A>B / B>A",
    "1,2,3 / A,B,C / B,A,C": "A>B>C / B>A>C",
    "Q1_1,Q1_2,Q1_3 / A,B,C / A,C,B / B,A,C": "A>B>C / A>C>B / B>A>C",
    "Year,Gold,Silver,Bronze / 2000,A,B,C / 2004,B,A,D": "A>B>C / B>A>D",
    "rank1,rank2 / Option 1,Option 2 / Option 2,Option 1": "Option 1>Option 2 / Option 2>Option 1",
    "rank1,rank2 / A,B / rank1,rank2 / B,A": "A>B / B>A",
    "rank1,rank2 / 1,A,B / 2,B,A": "A>B / B>A",
    'rank1,rank2 / 5" nail, "B, b" / "B, b" ,5" nail': '5" nail>B, b / B, b>5" nail',
    "rank1,rank2 / ann lee,Bo / Ann  Lee,bo / Ann Lee,Bo / Ann Lee,": (
        "Ann Lee>Bo / Ann Lee>Bo / Ann Lee>Bo / Ann Lee"
    ),
    "rank1,rank2 / a,A / A,B": "a>A / A>B",
    "Poll results / Exported,today /  / rank1,rank2 / A,B / B,A": "A>B / B>A",
    "Respondent ID,Your picks, / ,1st choice,2nd choice / 11,A,B / 12,B,A": "A>B / B>A",
    "rank1,rank2,count / A,B,2 / B,A,3 / Total,,5": "2:A>B / 3:B>A",
    "Choices,,Tally / rank1,rank2,count / A,B,2 / B,A,3": "2:A>B / 3:B>A",
    "rank2,rank1, / B,A,0 / A,B,1": "A>B / B>A",
    "rank1,rank2 / Zoe\u0308,A\xa0B / 尺邯虎负,Zoë": "Zoë>A B / 尺邯虎负>Zoë",
    "```csv / rank1,rank2 / A,B / ```": "A>B",
    "sep=; / rank1;rank2;count / A;B;1,5": "1.5:A>B",
    "Erstwunsch,Zweite Wahl / A,B / B,A": "A>B / B>A",
    "1er choix,2e choix,3ème choix,4e choix / A,B,C,D": "A>B>C>D",
    "Primera opción,Segunda opción / A,B": "A>B",
    "第一志愿,第二志愿 / A,B": "A>B",
    "1st choice,2nd choice / 2 pm,1 pm / 1 pm,2 pm": "2 pm>1 pm / 1 pm>2 pm",
    "Q [Rank 1],Q [Rank 2],Q [Rank 3] / 2,3,1 / 3,1,2": "2>3>1 / 3>1>2",
    "rank1,rank2,rank3 / A,Blank,Blank / B,A,Blank": "A / B>A",
    "rank1,rank2 / A,No second choice / B,A": "A / B>A",
    "rank1,rank2,Anzahl / A,B,3 / B,A,7": "3:A>B / 7:B>A",
    ",0,1 / 0,A,B / 1,B,A": "A>B / B>A",
    "| rank1 | rank2 | / |---|:-:| / | A | B | / | B | A |": "A>B / B>A",
    "1st place (5 pts),2nd place (3 pts),3rd place (1 pt) / A,B,C": "A>B>C",
    "First place,Second place,Third place / A,B,C": "A>B>C",
}
ITEMS = {
    "Q [A],Q [B] / 2nd choice,1st choice / First,Second": "B>A / A>B",
    "Pick [X],Pick [Y],Pick [Z] / 2nd choice,1st choice, / 1st choice,,": "Y>X / X",
    "Q [X],Q [Y] / Second,First / First,Not for me / 1 (best),Not for me": "Y>X / X / X",
    "Q [Option 1],Q [Option 2] / 2,1 / 1,2": "Option 2>Option 1 / Option 1>Option 2",
    "Q [First Aid],Q [Second Life] / 2,1": "Second Life>First Aid",
    "Q [X],Q [Y] / Choice 2,Choice 1": "Y>X",
    "id,A,B,C / 1,1,2,3 / 2,2,1,3 / 3,3,1,2": "A>B>C / B>A>C / B>C>A",
    "name,age,A,B / Al,34,1,2 / Bo,51,2,1": "A>B / B>A",
    "voter,A,B,C / 1,1,2,3 / 2,2,1,3 / 3,3,1,2": "A>B>C / B>A>C / B>C>A",
    "A,B,C / 1,1,3 / 2,1,2 / 1.5,1.5,3": "A=B>C / B>A=C / A=B>C",
    "A,B,C,count / 1,2,3,2 / 2,1,,1": "2:A>B>C / B>A",
    "Price,Weight,Size / 1,2,3 / 3,1,2": "Price>Weight>Size / Weight>Size>Price",
    "A,B,C / 1,0,0 / 2,1,0": "A / B>A",
    "A,B,C / 0,1,2 / 2,0,1": "A>B>C / B>C>A",
    "A,B,C / 1,NA,-99 / 2,1,N/A": "A / B>A",
    "Q1_1,Q1_2 / 2,1 / 1,2": "Q1_2>Q1_1 / Q1_1>Q1_2",
    "Q1_1,Q1_2 / Rank these fruits for us - Fig,Rank these fruits for us - Kiwi / 2,1 / 1,2": (
        "Kiwi>Fig / Fig>Kiwi"
    ),
    'Rank_1,Rank_2 / Q - Fig,Q - Kiwi / {"ImportId":"1"},{"ImportId":"2"} / 2,1': "Kiwi>Fig",
    "Respondent ID,Rank these,, / ,A,B,C / 101,2,1,3 / 102,1,2,": "B>A>C / A>B",
    "Rank these,, / A,B,C / 2,1,3 / 1,2,3": "B>A>C / A>B>C",
    "Rate [A],Rate [B],Rate [C],Rank [A],Rank [B] / 5,5,4,2,1 / 3,3,3,1,2": "B>A / A>B",
    "Room 1,Room 2,Room 3 / 2,1,3": "Room 2>Room 1>Room 3",
    "Work - life,Pay - bonus,Team / 2,1,3": "Pay - bonus>Work - life>Team",
    "Q [A],Q [B] / Deuxième choix,Premier choix": "B>A",
    "Q [A],Q [B],Q [C] / 2,Favourite,3 / Favourite,3,2": "B>A>C / A>C>B",
    "Q [A],Q [B],Q [C] / Worst,Best,2 / Best,2,Worst": "B>C>A / A>B>C",
    "Q [A],Q [B] / 2nd (1 point),1st (2 points)": "B>A",
    "Sort [all] [A],Sort [all] [B [new]] / 2,1": "B [new]>A",
    "Q1_1,Q1_2 / Sort - A - red,Sort - B / 2,1 / 1,2": "B>A - red / A - red>B",
}
LISTS = {
    "ID,Email,Question / 1,a@x.org,A;B;C; / 2,b@x.org,B;A;C;": "A>B>C / B>A>C",
    "A>B=C / B>A": "A>B=C / B>A",
    "A=B>C": "A=B>C",
    "ranking / A > B / B": "A>B / B",
    "C / A>B / B>A": "C / A>B / B>A",
    "# my poll / 3: A>B / 2: B>A": "3:A>B / 2:B>A",
    "ranking,count / A>B,3 / B>A,2": "3:A>B / 2:B>A",
    'voter,order / 1,"A, B, C" / 2,"C, A"': "A>B>C / C>A",
    "who,ranking / x,\"['A', 'B']\" / y,\"['B']\"": "A>B / B",
    'who,ranking / x,"[""A"", [""B"", ""C""]]"': "A>B=C",
    'id,Question,Comments / 1,A;B;C;,"good, thanks" / 2,C;B;A;,"fine, I guess"': "A>B>C / C>B>A",
    'id,ranking / 1,"1. A, 2. B" / 2,"1. B, 2. A"': "A>B / B>A",
    "id,ranking / 1,A: 2; B: 1 / 2,A: 1; B: 2": "B>A / A>B",
    'id,ranking / 1,"1: A / 2: B" / 2,"1: B / 2: A"': "A>B / B>A",
    "id,ranking / 1,\"('A', 'B')\" / 2,\"('B', 'A')\"": "A>B / B>A",
    'id,ranking / 1,"{A,B}" / 2,"{B,A}"': "A>B / B>A",
    "id,ranking / 1,[2 0 1] / 2,[0 1 2]": "2>0>1 / 0>1>2",
    "id,ranking / 1,A → B / 2,B → A": "A>B / B>A",
    "id,Sort / 1,A >5;B; / 2,B;A >5;": "A >5>B / B>A >5",
    "Ann: A > B / Bo: B > A": "A>B / B>A",
    "1. A > B / 2. B > A": "A>B / B>A",
    "A > B * 3 / B > A": "3:A>B / B>A",
    "3 A>B / 7 B>A": "3:A>B / 7:B>A",
    "2 pm>3 pm / 3 pm>2 pm": "2 pm>3 pm / 3 pm>2 pm",
    'id,ranking / 1,"A,{B,C}" / 2,"C,B,A"': "A>B=C / C>B>A",
}
ROWS = {
    "A,B,C / B,A / C": "A>B>C / B>A / C",
    "A / B,A,C / C,B": "A / B>A>C / C>B",
    "Z / B,A,C / C,B": "Z / B>A>C / C>B",
    "A;B;C; / B;A;C;": "A>B>C / B>A>C",
    "Question / A;B;C; / B;A;C;": "A>B>C / B>A>C",
    "Our class poll /  / A,B / B,A,C": "A>B / B>A>C",
    "v1,A,B / v2,B,A / v3,A,B,C": "A>B / B>A / A>B>C",
    "1,A,B / 2,B,A / 3,A": "A>B / B>A / A",
    "voter,choices / v1,A,B / v2,B,A,C / v3,A,C": "A>B / B>A>C / A>C",
    "i1,i2,i3 / i2,i1,i3 / i3,i1": "i1>i2>i3 / i2>i1>i3 / i3>i1",
    "Option 1,Option 2 / Option 2,Option 1": "Option 1>Option 2 / Option 2>Option 1",
    "3,1,2 / 2,1 / 1,3,2": "3>1>2 / 2>1 / 1>3>2",
}
LONG = {
    "ranker,item,rank / 1,A,2 / 1,B,1 / 2,A,1 / 2,C,1": "B>A / A=C",
    "ranker,item,rank / x,A,1 / y,B,1 / x ,B,2 / Y,A,2": "A>B / B>A",
    "ranker,item,rank / x,A,1 / x,B, / x,C,DNF / y,A, / y,B,": "A>B=C",
    "ranker,item,rank / 1,10,1 / 1,20,2 / 2,20,1 / 2,10,2": "10>20 / 20>10",
    "ranker,item,rank,count / 1,A,1,2 / 1,B,2,2 / 2,B,1,1": "2:A>B / B",
    "Judge;Project;Score / x;A;7,5 / x;B;9 / y;A;3 / y;B;": "B>A / A",
    "item,rank,score / B,1,0.5 / A,2,0.1": "B>A",
    "Rank,Country,Points / 1,B,9 / 2,A,5 / 3,C,1": "B>A>C",
    "item,rank,score,component / A,1,2,1 / B,2,1,1 / C,1,2,2 / D,2,1,2 / E,,,": "A>B / C>D",
    "item,score / A,1 / B,2": "B>A",
    "Wine,Who,Place / A,x,1 / B,x,2 / B,y,1 / C,y,2 / A,z,1 / C,z,2": "A>B / B>C / A>C",
    "season,round,driver,pos / 1,1,A,1 / 1,1,B,2 / 1,2,B,1 / 1,2,A,2 / 2,1,A,T1 / 2,1,B,T1": (
        "A>B / B>A / A=B"
    ),
    "qid,docno,rank,score / 1,d1,0,9 / 1,d2,1,8 / 2,d2,0,7 / 2,d3,1,1": "d1>d2 / d2>d3",
    "voter_id,candidate_id,rank / 7,1,2 / 7,2,1 / 8,1,1 / 8,2,2": "2>1 / 1>2",
    "race,driver,Start Pos,Fin / x,A,1,2 / x,B,2,1 / y,A,2,1 / y,B,1,2": "B>A / A>B",
    "race,driver,pos / x,A,Ret (lap 1) / x,B,1 / x,C,2 / y,A,1 / y,B,2": "B>C>A / A>B",
    "race,driver,pos / x,A,1 / x,B,2 / y,B,1 / y,A,2 / z,A,0 / z,B,1": "A>B / B>A / B>A",
    "race,driver,pos / x,A,0 / x,B,1 / y,B,0 / y,A,1 / z,A,0 / z,B,0": "A>B / B>A / A=B",
    "Season,Pos,Team,W,L / 20,1,A,3,1 / 20,2,B,1,3 / 21,1,B,3,1 / 21,2,A,1,3": "A>B / B>A",
}
PAIRS = {
    "model_a,model_b,winner / A,B,model_a / A,B,tie (bothbad)": "A>B / A=B",
    "winner,loser / A,B / C,A / A,A": "A>B / C>A",
    "loser_id,loser_name,winner_id,winner_name / 1,A,2,B": "B>A",
    "winner,loser,draw / A,B,false / A,B,true": "A>B / A=B",
    "model_a,model_b,winner / A,B,A / B,A,A / A,C,": "A>B / A>B",
    "model_a,model_b,winner / X,Y,A / Y,Z,B": "X>Y / Z>Y",
    "player1,player2,result / 1,3,2 / 3,2,1 / 1,2,draw": "3>1 / 3>2 / 1=2",
    "HomeTeam,AwayTeam,FTHG,FTAG,FTR / X,Y,0,1,A / Y,Z,1,1,D / Z,X,2,0,H": "Y>X / Y=Z / Z>X",
    "White,Black,Result / X,Y,1-0 / X,Y,0-1 / X,Y,1/2-1/2": "X>Y / Y>X / X=Y",
    "away_team,home_team,home_score,away_score / X,Y,10,9 / X,Y,NA,NA": "Y>X",
    "team1,score1,team2,score2 / X,1,Y,2 / Y,0,Z,0": "Y>X / Y=Z",
    "Visitor,PTS,Home,PTS / X,99,Y,101 / Y,90,Z,80": "Y>X / Y>Z",
    "model_a,model_b,winner_model_a,winner_model_b,winner_tie / X,Y,0,1,0 / X,Y,0,0,1": "Y>X / X=Y",
    "right,left,choice / X,Y,left / X,Z,right": "Y>X / X>Z",
    "shown,other,picked / X,Y,Y / Y,Z,Y / Z,X,X": "Y>X / Y>Z / X>Z",
    "a,b,winner / A,B,a / B,A,a": "A>B / A>B",
    "Home,Score,Away / X,2-1,Y / Y,0:0,Z": "X>Y / Y=Z",
    "item_a,item_b,wins_a,wins_b / A,B,7,3 / B,C,0,2": "7:A>B / 3:B>A / 2:C>B",
    "HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG / X,Y,1,0,H,0,1 / Y,Z,1,2,A,1,0": "X>Y / Z>Y",
    "Match,,Goals, / team1,team2,score1,score2 / X,Y,1,2 / Y,Z,3,0": "Y>X / Y>Z",
    "winner,loser,count / A,B,3 / B,A,1": "3:A>B / B>A",
    "Heim;Gast;Tore Heim;Tore Gast / A;B;2;1 / B;C;0;1": "A>B / C>B",
    "team1,team2,toss_winner,winner / A,B,B,A / B,C,B,C": "A>B / C>B",
    "home,away,away_win / A,B,True / B,C,False": "B>A / B>C",
    "team,opponent,result / A,B,W 2-1 / A,C,L 0-1": "A>B / C>A",
    "white,black,white_rating,black_rating,res / A,B,1500,1900,1-0": "A>B",
    "All,,Goals, / home,away,home_pts,away_pts / A,B,2,1 / B,C,1,1 / C,A,1,3": "A>B / B=C / A>C",
    "winner,loser,result / A,B,KO / B,C,draw": "A>B / B=C",
}
SOURCES = {
    "s1,s2,s2 / A,B,B / B,A,A": "A>B / B>A / B>A",
    "Rank,Luo,True / 1,A,B / 2,B,C / 3,C,": "A>B>C / B>C",
    "x,y / A,B / B,NA / C,NA": "A>B>C / B",
    "Judge 1,Judge 2,Judge 3 / A,B,C / B,C,A": "A>B / B>C / C>A",
    "x,y,z,note / A,B,C,ok / B,C,A,ok / C,A,B,ok / D,D,D,ok": "A>B>C>D / B>C>A>D / C>A>B>D",
    "item / B / A": "B>A",
    "Rank,Study A,Study B / 3,C,A / 2,B,C / 1,A,B": "A>B>C / B>C>A",
}
SCORES = {"item,j1,j2 / A,1,2 / B,2,1 / C,3,3": "A>B>C / B>A>C"}
TABLES = {
    "a column per place": PLACES,
    "a column per item": ITEMS,
    "a list in a cell": LISTS,
    "a list on each line": ROWS,
    "long form": LONG,
    "pairs": PAIRS,
    "a column per source": SOURCES,
    "a score table": SCORES,
}
#: Tables that do not make their reading plain, and what the first options on offer give.
UNCLEAR = {
    "model,t1,t2 / A,.9,.5 / B,.8,": "A>B / A",
    "model,size,t1,t2 / A,7,.1,.5 / B,7000,.8,.6": "B>A / B>A",
    "Lunch [A],Lunch [B],Tea [C],Tea [D] / 1,2,2,1": "A>B",
    "Mayor 1st,Mayor 2nd,Clerk 1st,Clerk 2nd / A,B,C,D": "A>B",
    "Rate [A],Rate [B],Rate [C] / 5,5,4 / 2,4,4": "A=B>C / B=C>A",
    "judge,item,time / x,A,1.5 / x,B,2.5 / y,A,9.1 / y,B,3.2": "A>B / B>A",
    "home,away,home_elo,away_elo / X,Y,1500,1400 / Y,X,1400,1510": "X>Y / X>Y",
    "rank1,rank2,count,weight / A,B,2,3": "2:A>B",
    "3,A,B / 7,B,A / 2,A": "3:A>B / 7:B>A / 2:A",
    "A>B,3 / B>A,7": "3:A>B / 7:B>A",
    "id,ranking / 1,A B C / 2,B A C": "A>B>C / B>A>C",
    "B / A / C": "B / A / C",
    "A,B,C": "A>B>C",
    "loved,liked / A,B / A,C / B,A": "A>B / A>C / B>A",
    "id,Fruit / 1,A;B / 2,A;C / 3,A;B;C / 4,B": "A>B / A>C / A>B>C / B",
    "Q [A],Q [B] / 2 (best),1 (worst) / 1 (worst),2 (best)": "A>B / B>A",
    "Rank (1 = least liked) [A],Rank (1 = least liked) [B] / 1,2": "B>A",
    "Q [A],Q [B] / 2 points,1 point": "A>B",
    "task,model,error_score / x,A,0.1 / x,B,0.2 / y,A,0.4 / y,B,0.3": "A>B / B>A",
    "Away,Home,Score / A,B,2-1 / B,C,0-1": "B>A / B>C",
    "a,b,human_winner,model_winner / X,Y,a,b / Y,Z,b,b": "X>Y / Z>Y",
    "white,black,white_rating,black_rating / A,B,1900,1500": "A>B",
    "model,Accuracy,WER ↓ / A,80.5 ± 0.2,10.5† / B,70.5 (0.3),20.5": "A>B / A>B",
    "Pick for 2 points,Pick for 1 points / A,B / B,C": "A>B / B>C",
    '"Q, 1 = worst [3]","Q, 1 = worst [2]","Q, 1 = worst [1]" / A,B,C': "A>B>C",
    "First choice,Secnd choice,Third choice / A,B,C / B,C,A / C,A,B": "A>B>C / B>C>A / C>A>B",
    "a,b,rank_a,rank_b / X,Y,2,1 / Y,Z,1,2": "Y>X / Y>Z",
}
WRONG = {
    "model_a,model_b,winner / A,B,model_a / A,B,maybe": "line 3: the winner 'maybe'",
    "model_a,model_b,winner / A,B,A / A,C,C / A,C,B": "line 4: the winner 'B'",
    "model_a,model_b,label / X,Y,1 / X,Y,0": "line 3: the winner '0'.*--winner-labels",
    "rank1,rank2,count / A,B,2 / B,A,-1": "line 3: the count is '-1'",
    "rank1,rank2,count / A,B,2 / B,A,": "line 3: the count is blank",
    'rank1,note,count / A,"two / lines",2 / B,,many': "line 4: the count is 'many'",
    "rank1;rank2;count / A;B;1.234": "line 2: '1.234' may have a decimal mark",
    "rank1,rank2 / A,B / B,A,C": "line 3: this row has more cells",
    'rank1,rank2 / A,B / "B,A / A,B': "line 3: a quotation mark is never closed",
    "rank1,rank2": "holds no rankings",
    "winner,loser": "has a header but no rows",
    "ranker,item,rank / x,A, / x,B,": "holds no rankings.*gave no ranks",
    "ranker,item,rank / x,A,1 / ,B,2": "line 3: this row has no ranker",
    'Q [A],Q [B] / 1,2 / 2,1 / "1, 2",3': "line 4: '1, 2' holds more than one rank",
    "Q [A],Q [B] / 1,2 / 2,1 / frist,2": "line 4: 'frist' is not a rank",
    "name,city / Al,Rome / Bo,Rome": "no rankings were recognised.*--layout",
    " ": "is empty",
}


def pasted(error):
    """The first options that an error offers."""
    words = shlex.split(str(error).splitlines()[1])
    return {k[2:].replace("-", "_"): v for k, v in zip(words[::2], words[1::2], strict=True)}


@pytest.mark.parametrize(("title", "table"), [(t, k) for t, cases in TABLES.items() for k in cases])
def test_plain_tables_need_no_options(read, shown, title, table):
    data = read(table)
    assert (shown(data), data.account.layout) == (TABLES[title][table], title)


@pytest.mark.parametrize("table", UNCLEAR)
def test_unclear_tables_offer_options_that_work(read, shown, table):
    with pytest.raises(rg.InputError, match=r"t\.csv: .*Add") as caught:
        read(table)
    assert shown(read(table, **pasted(caught.value))) == UNCLEAR[table]


@pytest.mark.parametrize(
    ("table", "offered"),
    [
        ("Ann,A,B / Bo,B,A / Cy,A,B / Di,B,A", "--layout rows --columns 2..3"),
        ("choice1,choice2,choice3,selected / A,B,C,B / C,A,B,A", "may say which item won"),
        ("id,Top picks / 1,A;B / 2,A;C / 3,B;C / 4,A;B;C", "as ticked boxes do"),
        ("Q[1],Q[2],Q[3] / 2,3,1 / 3,1,2", "--layout places(?s:.*)--layout items"),
        ("judge,item,order,score / x,A,1,3 / x,B,2,9 / y,A,2,4 / y,B,1,1", "--score-column score"),
    ],
)
def test_tables_with_two_meanings_are_not_guessed(read, table, offered):
    with pytest.raises(rg.InputError, match=offered):
        read(table)


@pytest.mark.parametrize(
    ("table", "note"),
    [
        ("rank1,rank2,amt / A,B,3 / B,A,7", "--count-column amt"),
        ("rank1,rank2 / A,B / A|B,C", "may be ties or overvotes: 'A|B'"),
    ],
)
def test_what_may_be_misread_is_noted(read, table, note):
    assert note in " ".join(read(table).account.notes)


@pytest.mark.parametrize(
    "text",
    [
        '{"b": {"left": {"model": "A"}, "right": {"model": "B"}}, "result": "right"}',
        '{"models": ["A", "B"], "type": "rightvote"}',
        '{"models": ["A", "B"], "winner": "B"}',
        '[{"teams": ["A", "B"], "scores": [0, 3]}]',
        '{"columns": ["A", "B"], "index": [0], "data": [[2, 1]]}',
    ],
)
def test_nested_json(read, shown, text):
    assert shown(read(text, "t.json")) == "B>A"


@pytest.mark.parametrize(
    "header",
    [
        "Election,5.1 / ,Mayor,Mayor,Mayor,Mayor / ,A(1),B(1),A(2),B(2) / CvrNumber,,,,",
        "Election,5.1,,, / ,Mayor,Mayor,Mayor,Mayor / ,A(1),B(1),A(2),B(2) / Cvr,RED,BLU,RED,BLU",
        "Row,"
        + ",".join(
            f"Choice_{i}_1:Mayor:{n}:Winners 1:{c}:NON" for n in "12" for i, c in enumerate("AB")
        ),
    ],
)
def test_a_column_per_oval(read, shown, header):
    data = read(f"{header} / 1,0,1,1,0 / 2,1,1,0,1 / 3,0,0,1,0 / 4,0,0,0,0", question="mayor")
    assert (shown(data), data.unranked, data.assumed) == ("B>A / B / A", "below", False)
    assert data.account.set_aside == {"empty": 1}
    assert data.account.repairs == {"overvote skipped": 1, "gap closed": 1}


def test_a_very_wide_table_is_recognised_in_linear_time(read):
    numbers = range(2000)
    table = " / ".join(",".join(f"{word}{n + 1}" for n in numbers) for word in ("rank", "x"))
    start = time.process_time()
    assert len(read(table).items) == len(numbers)
    assert time.process_time() - start < 2


def test_scores_are_not_taken_for_ranks_of_the_tasks(read, shown):
    assert shown(read("t1,t2,model / .9,.6,A / .8,.7,B", best="high")) == "A>B / B>A"


@pytest.mark.parametrize("table", WRONG)
def test_faults_name_the_file_and_line(read, table):
    with pytest.raises(rg.InputError, match=rf"t\.csv(, |: ){WRONG[table]}"):
        read(table)


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ("model,t1,t2 / A,.9,.5 / B,.8,", {"layout": "scores"}, "A>B / A"),
        ("m,acc,wer / A,90%,9 / B,80%,5", {"best": "high", "reverse": "wer"}, "A>B / B>A"),
        (
            "a,b,c / x,A,1:02.5 / x,B,59.9",
            {"ranker_column": "a", "item_column": "2", "score_column": "c", "best": "low"},
            "B>A",
        ),
        (
            "p,q,r / X,Y,0 / X,Y,1 / X,Y,2",
            {"columns": "p,q", "winner_column": "r", "winner_labels": "0,1,2"},
            "X>Y / Y>X / X=Y",
        ),
        ("p,q / X,Y", {"layout": "pairs", "columns": ["q", "p"]}, "Y>X"),
        ("p,q,r / X,Y,Z", {"layout": "places"}, "X>Y>Z"),
        ("p,q,r / X,Y,Z", {"layout": "rows"}, "p>q>r / X>Y>Z"),
        ("A / B / C", {"layout": "lists"}, "A / B / C"),
        ("B / A / C", {"layout": "sources"}, "B>A>C"),
        ("A B C / B A", {"separator": " "}, "A>B>C / B>A"),
        ("1,2,3 / 2,3,1", {"layout": "items"}, "3>1>2"),
        ("rank1,rank2,weight / A,B,3", {"count_column": "none"}, "A>B"),
        ("Lunch [A],Lunch [B],Tea [C],Tea [D] / 1,2,2,1", {"question": "tea"}, "D>C"),
    ],
)
def test_options(read, shown, table, options, expected):
    assert shown(read(table, **options)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "wide"}, "unknown layout"),
        ({"unranked": "last"}, "unknown reading"),
        ({"cluster": "ward"}, "no column 'ward'"),
        ({"sheet": "Votes"}, "not a workbook"),
        ({"question": "mayor"}, "no ranking question"),
        ({"layout": "places", "best": "high"}, "takes no --best"),
        ({"colums": "a"}, "unknown reading option"),
    ],
)
def test_options_that_do_not_apply_are_refused(read, options, message):
    with pytest.raises(rg.InputError, match=message):
        read("rank1,rank2 / A,B", **options)


def test_every_row_is_accounted_for(read):
    account = read(
        "rank1,rank2,rank3 / A,A,B / undervote,undervote, / overvote,B, / overvote,, / ,A,"
    ).account
    assert (account.rows, account.rows_used) == (5, 3)
    assert account.set_aside == {"empty": 1, "only overvotes": 1}
    assert account.repairs == {"repeated item": 1, "overvote skipped": 1, "gap closed": 1}


def test_a_blank_written_as_na_is_noted_and_is_no_repeat(read):
    data = read("r1,r2,r3 / A,NA,NA / B,A,NA / NA,NA,NA")
    assert data.items == ("A", "B")
    assert (data.account.set_aside, data.account.repairs) == ({"empty": 1}, {})
    assert "'NA' is read as a blank" in data.account.notes[0]


def test_a_no_show_is_set_aside_and_its_items_are_declared(read):
    data = read("ranker,item,rank / x,A,1 / x,B,2 / y,B, / y,C,")
    assert (data.items, data.rankers) == (("A", "B", "C"), ("x",))
    assert (data.account.rows_used, data.account.set_aside) == (2, {"ranker gave no ranks": 2})


def test_an_option_that_nobody_ranked_is_declared(read):
    assert read("Pick [X],Pick [Y],Pick [Z] / 2nd choice,1st choice,").items == ("X", "Y", "Z")


def test_equal_sources_keep_their_names(read):
    assert read("s1,s2,s2 / A,B,B / B,A,A").rankers == ("s1", "s2", "s2 (2)")


@pytest.mark.parametrize(
    ("table", "reading"),
    [
        ("rank1,rank2 / A,B / B,", ("below", True)),
        ("rank1,rank2 / A,B / B,undervote", ("below", False)),
        ("Q [A],Q [B] / 1,2 / ,1", ("below", True)),
        ("A>B / B", ("unseen", True)),
        ("A,B / B", ("unseen", True)),
        ("ranker,item,rank / 1,A,1", ("unseen", False)),
        ("winner,loser / A,B", ("unseen", False)),
        ("s1,s2,s2 / A,B,B / B,A,A", ("below", True)),
        ("item,j1,j2 / A,1,2 / B,2,1 / C,3,3", ("unseen", False)),
    ],
)
def test_the_reading_of_left_out_items(read, table, reading):
    data, given = read(table), read(table, unranked="unseen")
    assert (data.unranked, data.assumed) == reading
    assert (given.unranked, given.assumed) == ("unseen", False)


def test_three_equal_long_lists(read):
    names = [f"g{number}" for number in range(1500)]
    header = ",".join(f"rank{place}" for place in range(1, 1501))
    for rows in (
        [",".join(names)] * 3,
        [">".join(names)] * 3,
        [header, *[",".join(names)] * 3],
        ["x,y,z", *(f"{name},{name},{name}" for name in names)],
    ):
        assert list(read(" / ".join(rows))) == [names] * 3


def test_rankers_that_only_clash_past_the_head_are_an_error(read):
    rows = [f"{y},{r},d{d},{d + 1}" for y in (1, 2) for r in range(60) for d in range(20)]
    table = " / ".join(["season,round,driver,position", *rows])
    with pytest.raises(rg.InputError, match="--ranker-column"):
        read(table)
    assert len(read(table, ranker_column="season,round")) == 120
