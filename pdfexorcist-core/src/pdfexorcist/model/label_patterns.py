"""Words that identify the role of a row label or column header, in several languages."""

import re

TOTAL_LABEL = re.compile(
    r"(?i)\b(?:sub-?)?tota(?:l[ei]?s?|al|ux|les|lt)\b|\b(?:zwischensumme|summe|suma|somme|gesamt\w*"
    r"|insgesamt|zusammen|razem|ogółem|celkem|yhteensä|toplam|jumlah|итого|всего|σύνολο)\b"
    r"|[合小总總共]\s*[計计]|^計$|[합소총]\s*계|^계$|المجموع|कुल|סך הכל"
)
AGGREGATE_LABEL = re.compile(r"(?i)\b(?:sum|all|overall|ensemble|both|combined)\b|전\s*체|全体")
"""Words that often, but not always, label a total."""
RESULT_LABEL = re.compile(
    r"(?i)\b(?:net|netto|nette|neto|gross|profits?|income|earnings|loss|margin|surplus|deficit"
    r"|balance|differences?|diff|variance|change|increase|decrease|remaining|remainder|ebit(?:da)?"
    r"|cash flows?|activities|due|saldo|solde|\w*ergebnis|\w*überschuss|differenz|veränderung"
    r"|résultat|écart|resultado|diferencia|utile)\b|利益|利润|差額|差额|增减|増減|이익|증감"
)
"""Words that label the result of a subtraction."""
BREAKDOWN_LABEL = re.compile(
    r"(?i)^\W*(?:of which|of whom|o/w|thereof|including|incl\.|memo(?:randum)?\b|davon|darunter"
    r"|dont\b|di cui|de l[oa]s (?:cuales|que)|d[oa]s quais|waarvan|varav|w tym|z toho|в том числе"
    r"|из них|其中|うち)"
)
RATE_LABEL = re.compile(
    r"(?i)%|‰|\b(?:per ?cent\w*|pct|rates?|ratios?|share|averages?|avg|means?|medians?|per|index"
    r"|change|growth|margin|yield|price|min(?:imum)?|max(?:imum)?|s\.?[de]|std|error|rank|iqr|quartiles?|years?"
    r"|taux|tasa|quote|anteil)\b|率|율|률"
)
"""Words for quantities that do not add up."""
