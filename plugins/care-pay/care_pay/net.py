"""Net pay after wage tax and social insurance."""

from decimal import Decimal
from typing import Literal

from lohnsteuer_bmf import berechne_lohnsteuer_pap
from lohnsteuer_bmf import konstanten as rates
from pydantic import BaseModel, Field

from care_pay.money import cents, euros
from rag import SyncBotError, Tool, ToolContext, ToolResult

YEAR = rates.AKTUELLES_STEUERJAHR

State = Literal[
    "Baden-Württemberg",
    "Bayern",
    "Berlin",
    "Brandenburg",
    "Bremen",
    "Hamburg",
    "Hessen",
    "Mecklenburg-Vorpommern",
    "Niedersachsen",
    "Nordrhein-Westfalen",
    "Rheinland-Pfalz",
    "Saarland",
    "Sachsen",
    "Sachsen-Anhalt",
    "Schleswig-Holstein",
    "Thüringen",
]


def _exact(number: float) -> Decimal:
    return Decimal(str(number))


class Employee(BaseModel):
    gross: Decimal = Field(gt=0, le=100_000, title="Gross pay", description="In euros a month.")
    tax_class: Literal[1, 2, 3, 4, 5, 6]
    church_tax: bool
    children: int = Field(ge=0, le=20, description="Those under 25.")
    state: State
    birth_year: int = Field(ge=YEAR - 67, le=YEAR - 14)
    health_add_on: Decimal = Field(
        default=_exact(rates.KV_ZUSATZBEITRAG_DEFAULT),
        ge=0,
        le=10,
        title="Health add-on",
        description="The insurer's Zusatzbeitrag, in per cent.",
    )


def taxes(employee: Employee) -> dict[str, Decimal]:
    tax = berechne_lohnsteuer_pap(
        brutto_jahr=float(12 * employee.gross),
        steuerklasse=employee.tax_class,
        bundesland=employee.state,
        mit_kirchensteuer=employee.church_tax,
        kinder=employee.children,
        geburtsjahr=employee.birth_year,
        kv_zusatzbeitrag=float(employee.health_add_on),
        ist_sachsen=employee.state == "Sachsen",
        jahr=YEAR,
    )
    return {
        "Wage tax (Lohnsteuer)": _exact(tax["lohnsteuer_monat"]),
        "Solidarity surcharge (Solidaritätszuschlag)": _exact(tax["soli_monat"]),
        "Church tax (Kirchensteuer)": _exact(tax["kirchensteuer_monat"]),
    }


def contributions(employee: Employee) -> dict[str, Decimal]:
    """The employee's shares."""
    own_base, whole_base = _bases(employee.gross)
    for_health = min(own_base, _exact(rates.BBG_KV_PV_MONAT)) / 100
    for_pension = min(own_base, _exact(rates.BBG_RV_AV_MONAT)) / 100
    care_rate = rates.PV_AN_BASIS_SACHSEN if employee.state == "Sachsen" else rates.PV_AN_BASIS
    relief = _exact(rates.PV_KIND_ABSCHLAG) * max(min(employee.children, 5) - 1, 0)
    care = for_health * (_exact(care_rate) - relief)
    if not employee.children and YEAR - employee.birth_year > 23:
        surcharged = min(whole_base, _exact(rates.BBG_KV_PV_MONAT)) / 100
        care += surcharged * _exact(rates.PV_KINDERLOS_ZUSCHLAG)
    health_rate = _exact(rates.KV_AN_BASIS) + employee.health_add_on / 2
    return {
        "Health insurance (Krankenversicherung)": cents(for_health * health_rate),
        "Care insurance (Pflegeversicherung)": cents(care),
        "Pension insurance (Rentenversicherung)": cents(for_pension * _exact(rates.RV_AN)),
        "Unemployment insurance (Arbeitslosenversicherung)": cents(
            for_pension * _exact(rates.AV_AN)
        ),
    }


def _bases(gross: Decimal) -> tuple[Decimal, Decimal]:
    """The pay that the employee's share is taken from, and that for the whole contribution.

    Both are below the gross pay in the transition zone (SGB IV, section 20 (2a)).
    """
    low, high = _exact(rates.MINIJOB_GRENZE), _exact(rates.MIDIJOB_OBERGRENZE)
    if gross >= high:
        return gross, gross
    shares = rates.KV_AN_BASIS + rates.PV_AN_BASIS + rates.RV_AN + rates.AV_AN
    factor = _exact(round(28 / (2 * shares + rates.KV_ZUSATZBEITRAG_DEFAULT), 4))
    progress = (gross - low) / (high - low)
    return high * progress, factor * low + (high - factor * low) * progress


def net_pay(context: ToolContext, employee: Employee) -> ToolResult:
    if employee.gross <= _exact(rates.MINIJOB_GRENZE):
        raise SyncBotError(
            f"Up to {rates.MINIJOB_GRENZE:.0f} euros a month is a Minijob, which has its own "
            "rules. Ask payroll, or check the gross pay."
        )
    deductions = taxes(employee) | contributions(employee)
    net = employee.gross - sum(deductions.values())
    lines = [
        f"Net pay (Nettogehalt) in {YEAR} is about {euros(net)} a month.",
        f"Gross pay (Bruttogehalt) is {euros(employee.gross)} a month.",
        *(f"{name} is {euros(amount)} a month." for name, amount in deductions.items()),
        "This estimate leaves out supplementary pensions and tax-free premiums.",
    ]
    return ToolResult("\n".join(lines))


NET_PAY = Tool(
    "net_pay",
    f"Estimates monthly net pay in Germany in {YEAR}, after wage tax and social insurance.",
    Employee,
    net_pay,
)
