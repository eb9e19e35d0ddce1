"""Private notes, and how one piece of one reaches a colleague with its owner's consent.

    keeping -> topics          a message or file becomes pieces, in SQL and in no index
    recall                     a person's own pieces and shares answer their private questions
    inquiries -> matching      a question that nothing answers is matched against colleagues' pieces
    requests -> shares         an owner decides, and a copy of that one text is granted

Only local models embed, rerank and read here.
"""
