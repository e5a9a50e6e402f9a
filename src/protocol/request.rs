//! The list of all requests, and the `Request` and `Reply` that are made from it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    advice, blocks, causes, compare, contents, contrast, files, formula, gpu, history, listing,
    outlook, overview, plot, rank_kinds, rank_values, row_path, rows, runs, scaling, source,
    summary, tables, timeline, traffic, waits, what_if,
};
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::gate::Verdict;
use crate::analysis::overview::{Functions, MetricTotal};
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::model::Metric;

/// Gives the list to another macro. Each line has a request's module and type, and the type of its answer.
macro_rules! with_requests {
    ($apply:ident) => {
        $apply! {
            files::EntriesOf => Vec<files::FolderEntry>,
            files::RunsAmong => Vec<bool>,
            files::ViewFileAt => files::ViewFile,

            summary::SummaryOf => summary::Summary,
            summary::WarningsOf => Vec<Vec<String>>,
            summary::ChangedFiles => Vec<Option<std::path::PathBuf>>,
            summary::Totals => Vec<Option<f64>>,
            summary::CountedRanks => Vec<Option<usize>>,
            summary::WorkersOf => Vec<Option<usize>>,

            rows::FindRow => (ViewKind, RowKey),
            rows::PathsOf => Vec<Option<row_path::RowPath>>,
            rows::RowsAt => Vec<Option<RowKey>>,
            rows::Counterpart => RowKey,
            rows::HotPath => RowKey,
            rows::LabelOf => rows::Label,
            rows::Upwards => Vec<(RowKey, String)>,

            listing::PageOf => listing::Page,
            listing::RowAt => RowKey,
            listing::RowsBetween => Vec<RowKey>,
            listing::Search => Option<listing::Found>,
            listing::CopyRows => String,

            blocks::WholeOf => blocks::Whole,
            blocks::RowBlockOf => blocks::RowBlock,
            blocks::CsvBlockOf => blocks::CsvBlock,

            rank_values::RankValuesOf => rank_values::RankValues,
            rank_values::RankNamesOf => rank_values::RankNames,
            rank_values::PeerCountsOf => Option<rank_values::PeerCounts>,

            rank_kinds::KindsOf => rank_kinds::RunKinds,

            contents::ContentsOf => contents::Contents,

            formula::FormulaPreview => Vec<formula::PreviewRow>,

            findings::FindingsOf => crate::analysis::findings::Findings,
            overview::FunctionFindings => (Metric, Functions),
            overview::TimeFindings => overview::Times,
            overview::ReplayedTimes => overview::Times,
            overview::WaitFindings => Vec<MetricTotal>,
            overview::OtherTotals => Vec<(Metric, f64)>,

            compare::MatchingOf => compare::Matching,
            compare::ChangesOf => compare::Changes,
            compare::ActivityChangesOf => compare::ActivityChanges,
            compare::OtherChangesOf => Vec<(Metric, Change)>,
            compare::VerdictOf => Verdict,
            advice::AdviceOf => Vec<advice::Advice>,
            contrast::ContrastOf => contrast::Contrast,
            contrast::ComparisonOf => contrast::ComparisonReport,
            contrast::WithRepetitions => super::Study,
            contrast::AsScalingStudy => Option<super::Study>,
            scaling::LossesOf => scaling::Losses,

            runs::HasFolderOfRuns => bool,
            runs::RunsOf => runs::RunList,
            runs::BareRunsOf => runs::RunList,
            history::HistoryOf => history::History,
            history::CostliestOf => Vec<history::FunctionName>,
            scaling::PointsOf => scaling::Points,
            scaling::ExplanationOf => scaling::Explanation,
            outlook::OutlookOf => outlook::Outlook,

            source::SourceOf => source::RowSource,
            source::MarginOf => source::Margin,

            tables::ExtentOf => tables::Extent,
            tables::TableBlockOf => tables::TableBlock,

            preview::PreviewOf => Option<crate::figure::Scene>,
            timeline::TimelineOf => timeline::TimelinePicture,
            timeline::ExtrasOf => timeline::Extras,
            timeline::Explain => Option<timeline::Details>,
            timeline::BusiestOf => Option<Vec<timeline::BusyFunction>>,

            plot::DrawingOf => crate::figure::Drawing,
            plot::SceneOf => crate::figure::Scene,
            plot::PlotCsvOf => plot::PlotCsvBlock,
            plot::CheckExportPath => (),
            plot::FlameOf => crate::figure::kinds::flame::Flame,
            plot::RankFactsOf => plot::RankFacts,
            plot::RankPictureOf => plot::RankPicture,
            plot::MachinePageOf => crate::figure::kinds::machine::MachinePage,
            plot::ChooseGroup => crate::analysis::ranks::choice::RankChoice,
            plot::CountPicked => String,
            plot::ChoosePicked => crate::analysis::ranks::choice::RankChoice,

            gpu::GpuOf => gpu::GpuReport,
            causes::CausesOf => causes::CauseReport,
            what_if::PreparePredictions => (),
            what_if::PredictionOf => what_if::Prediction,
            waits::WaitsOf => waits::WaitReport,
            waits::WaitBlockOf => waits::WaitBlock,
            traffic::TrafficOf => traffic::TrafficReport,
            traffic::TrafficDetailsOf => traffic::TrafficDetails,
        }
    };
}
pub(crate) use with_requests;

/// One kind of request, with the type of its answer.
pub trait Question: Clone + PartialEq + Send + 'static {
    type Answer: Send + Sync + 'static;

    fn into_request(self) -> Request;

    /// `None` if the reply is to another kind of request.
    fn answer_in(reply: Reply) -> Option<Arc<Self::Answer>>;
}

macro_rules! define_messages {
    ($($module:ident::$name:ident => $answer:ty,)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Request {
            $($name(Box<super::$module::$name>),)*
        }

        /// An answer is shared with the engine's cache, so that a local reply copies nothing.
        #[derive(Clone, Serialize, Deserialize)]
        pub enum Reply {
            $($name(Arc<$answer>),)*
        }

        impl Request {
            /// The names of all kinds of request.
            pub const KINDS: &[&str] = &[$(stringify!($name),)*];
        }

        $(impl Question for super::$module::$name {
            type Answer = $answer;

            fn into_request(self) -> Request {
                Request::$name(Box::new(self))
            }

            fn answer_in(reply: Reply) -> Option<Arc<$answer>> {
                match reply {
                    Reply::$name(answer) => Some(answer),
                    _ => None,
                }
            }
        })*
    };
}
with_requests!(define_messages);
