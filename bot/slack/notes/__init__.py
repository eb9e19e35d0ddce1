"""Private notes, and asking colleagues to share them."""

from bot.slack.notes import capture, commands, delivery, offers, phrases, requests, sync, tasks
from bot.slack.runtime.feature import Feature

FEATURE = Feature(
    handlers={
        tasks.KeepNote: capture.keep,
        tasks.KeepUpload: capture.keep,
        tasks.EditNote: sync.edit,
        tasks.DeleteNote: sync.delete,
        tasks.RecheckNote: sync.recheck,
        tasks.ForgetUpload: sync.forget_upload,
        tasks.CheckMember: sync.check_member,
        tasks.FollowUp: requests.follow_up,
        tasks.SendInquiry: delivery.send_inquiry,
        tasks.Notify: delivery.notify,
        tasks.UpdateCard: delivery.update_card,
    },
    commands={
        "notes": lambda bot, by: commands.list_notes(bot, by, offers.ListNotes()).parts,
        "shares": lambda bot, by: commands.list_shares(bot, by, offers.ListShares()).parts,
        "requests": lambda bot, by: commands.list_requests(bot, by, offers.ListRequests()).parts,
        "mydata": lambda bot, by: commands.show(bot, by, offers.ShowData()).parts,
    },
    offers={
        offers.KeepInstead: capture.keep_instead,
        offers.SearchInstead: capture.search_instead,
        offers.ForgetNotes: capture.forget_notes,
        offers.OfferNotes: capture.offer_notes,
        offers.BeFound: capture.be_found,
        offers.AddUploads: capture.add_to_vault,
        offers.AskColleagues: requests.ask_colleagues,
        offers.Withdraw: requests.withdraw,
        offers.ShowRequest: requests.show,
        offers.ShowContext: requests.show_context,
        offers.Approve: requests.approve,
        offers.AddToVault: requests.add_to_vault,
        offers.Decline: requests.decline,
        offers.Revoke: requests.revoke,
        offers.ListNotes: commands.list_notes,
        offers.ListShares: commands.list_shares,
        offers.ListRequests: commands.list_requests,
        offers.MarkRead: commands.mark_read,
        offers.ShowData: commands.show,
        offers.ExportData: commands.export,
        offers.EraseData: commands.erase,
    },
    modals={offers.EditAndShare: requests.EDITOR},
    tasks_for=sync.tasks_for,
    schedule=delivery.schedule,
    help=phrases.HELP,
)
