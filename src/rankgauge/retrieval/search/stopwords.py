"""Function words, by language. The lists leave out whatever could be the subject of a search."""

STOP_WORDS = {
    "english": """
        a about above across after again against all along already also although always am among
        an and another any anyone anything are aren around as at be because been before being
        below between both but by can cannot could couldn did didn do does doesn doing done down
        during each either else etc even ever every few for from further had hadn has hasn have
        having he hence her here hers herself him himself his how however i if in into is isn it
        its itself just ll many may me might more most much must my myself neither no nor not now
        of off often on once only onto or other others otherwise our ours ourselves out over own
        per perhaps please quite rather s same several shall she should shouldn since so some
        someone something such t than that the their theirs them themselves then there thereby
        therefore these they this those though through throughout thus to together too toward
        towards under unless until up upon ve very via was wasn we were weren what whatever when
        where whereas whereby whether which while whom whose why will with within without would
        wouldn yet you your yours yourself yourselves who
    """,
    "danish": """
        af alle at blev bliver da de dem den denne der deres det dette dig din disse du efter
        eller en end er et for fra ham han hans har havde have hende hendes her hos hun hvad hvis
        hvor i ikke jeg kan kunne man med men mig min mod når og også om op os på sig sin skal som
        så til ud under var ved vi vil være været
    """,
    "dutch": """
        aan al als bij dan dat de deze die dit door dus een en er geen haar had heb hebben heeft
        hem het hij hoe hun ik in is je kan kunnen maar me met mij mijn na naar niet nog nu of om
        omdat onder ons ook op over te tegen toch tot u uit van voor waar waren was wat we wel
        werd wie wij worden wordt zal ze zich zij zijn zo zonder zou
    """,
    "finnish": """
        ei eivät että he hän hänen ja jo joka jonka jos jotka kanssa koska kuin kun me mikä minä
        mitä mutta myös ne niin nyt nämä ole olen oli olivat olla ollut on ovat se sekä sen siitä
        sinä sitä tai te tämä tämän vaan vai vaikka
    """,
    "french": """
        à au aux avait avec avoir c ce ces cet cette comme comment d dans de des donc dont du elle
        elles en entre est et étaient était être eux il ils j je l la le les leur leurs lui m ma
        mais me même mes moi mon n ne ni nos notre nous on ont ou où par pas plus pour qu que quel
        quelle quelles quels qui s sa sans se ses si son sont sous sur t ta te tes toi tous tout
        toute toutes tu un une vos votre vous y a
    """,
    "german": """
        aber alle als also am an auch auf aus bei beim bin bis da damit dann das dass dem den denn
        der des die dies diese diesem diesen dieser dieses doch du durch ein eine einem einen
        einer eines er es für gegen habe haben hat hatte ich ihm ihn ihr ihre ihren im in ins ist
        kann kein keine können man mich mir mit nach nicht noch nur ob oder ohne sein seine sich
        sie sind so über um und uns unter vom von vor war waren was weil welche wenn wer werden
        wie wir wird wo wurde wurden zu zum zur zwischen
    """,
    "italian": """
        a ad agli ai al all alla alle allo anche che chi ci come con cui d da dai dal dall dalla
        degli dei del dell della delle dello di dove e è ed era essere fra gli ha hanno ho i il in
        io l la le lei lo loro lui ma mi ne negli nei nel nell nella nelle noi non o per perché
        più quale quella quello questa questo se si sono su sua sue sui sul sulla suo tra tu un
        una uno voi
    """,
    "norwegian": """
        alle at av ble bli blir da de deg dem den denne der deres det dette din disse du eller en
        enn er et etter for fra ha hadde han hans har henne hennes her hun hva hvis hvor i ikke
        jeg kan kunne med meg men min mot når og også om opp oss på seg sin skal som så til ut
        var ved vi vil være vært å
    """,
    "portuguese": """
        a à ao aos as às até com como da das de dela dele depois do dos e é ela elas ele eles em
        entre era essa esse esta está este eu foi foram há isso isto já lhe mais mas me meu minha
        muito na não nas nem no nos nós num numa o onde os ou para pela pelas pelo pelos por qual
        quando que quem são se sem ser seu seus sobre sua suas também tem um uma você
    """,
    "russian": """
        а без бы был была были было быть в вам вас во вот все вы где да для до его ее её если есть
        еще ещё же за и из или им их к как когда кто ли меня мне мы на над нас не нет ни но о об
        он она они оно от по под при с со так также там то того только тот ты у уже чем что чтобы
        эта эти это этого этот я
    """,  # noqa: RUF001
    "spanish": """
        a al ante como cómo con contra cual cuál cuando de del desde donde dónde e el él ella
        ellas ellos en entre era es esa ese eso esta está están estas este esto estos fue fueron
        ha han hasta hay la las le les lo los más me mi muy ni no nos nosotros o para pero por
        porque que qué quien se ser si sin sobre son su sus también te tu u un una unas unos y ya
        yo
    """,
    "swedish": """
        alla att av blev bli blir de dem den denna deras dessa det detta dig din du där då efter
        eller en ett från för ha hade han hans har henne hennes hon hur här i inte jag kan man med
        men mig min mot ni nu när och också om oss på sig sin ska som så till under upp ut vad var
        vara varit vi vid vilka vilken än är över
    """,
}
