"""Private notes, and asking colleagues to share them."""

from bot.slack.notes import capture, commands, delivery, phrases, requests, sync, tasks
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
        "notes": lambda bot, by: commands.list_notes(bot, by, tasks.ListNotes()).parts,
        "shares": lambda bot, by: commands.list_shares(bot, by, tasks.ListShares()).parts,
        "requests": lambda bot, by: commands.list_requests(bot, by, tasks.ListRequests()).parts,
        "mydata": lambda bot, by: commands.show(bot, by, tasks.ShowData()).parts,
    },
    offers={
        tasks.KeepInstead: capture.keep_instead,
        tasks.SearchInstead: capture.search_instead,
        tasks.ForgetNotes: capture.forget_notes,
        tasks.OfferNotes: capture.offer_notes,
        tasks.BeFound: capture.be_found,
        tasks.AddUploads: capture.add_to_vault,
        tasks.AskColleagues: requests.ask_colleagues,
        tasks.Withdraw: requests.withdraw,
        tasks.ShowRequest: requests.show,
        tasks.ShowContext: requests.show_context,
        tasks.Approve: requests.approve,
        tasks.AddToVault: requests.add_to_vault,
        tasks.Decline: requests.decline,
        tasks.Revoke: requests.revoke,
        tasks.ListNotes: commands.list_notes,
        tasks.ListShares: commands.list_shares,
        tasks.ListRequests: commands.list_requests,
        tasks.MarkRead: commands.mark_read,
        tasks.ShowData: commands.show,
        tasks.ExportData: commands.export,
        tasks.EraseData: commands.erase,
    },
    modals={tasks.EditAndShare: requests.EDITOR},
    tasks_for=sync.tasks_for,
    schedule=delivery.schedule,
    help=phrases.HELP,
)
